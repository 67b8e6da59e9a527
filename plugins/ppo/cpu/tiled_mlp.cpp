#include <ppo/cpu/tiled_mlp.hpp>

#include <algorithm>
#include <cstring>

namespace weft::ppo::cpu {
namespace {

/// A matrix whose rows are `pitch` apart.
template <class T>
struct Rows {
  T* data;
  Index pitch;
};

void copy_matrix(Rows<const float> from, Rows<float> to, Index rows, Index columns) {
  for (Index row = 0; row < rows; ++row)
    std::copy_n(from.data + row * from.pitch, columns, to.data + row * to.pitch);
}

/// `from` has the given rows and columns. Four rows at a time fill a vector for each store.
void transpose_matrix(Rows<const float> from, Rows<float> to, Index rows, Index columns) {
  const auto transpose_rows = [=]<std::size_t count>(Index row) {
    for (Index column = 0; column < columns; ++column) {
      std::array<float, count> values;
      for (std::size_t i = 0; i < count; ++i)
        values[i] = from.data[(row + i) * from.pitch + column];
      std::memcpy(to.data + column * to.pitch + row, values.data(), sizeof(values));
    }
  };
  Index row = 0;
  for (; row + 4 <= rows; row += 4) transpose_rows.operator()<4>(row);
  for (; row < rows; ++row) transpose_rows.operator()<1>(row);
}

/// c = a b, where a is dense.
TileProduct product_of(const float* a, const float* b, float* c, Index rows, Index columns,
                       Index depth) {
  return {a, depth, 1, b, c, rows, columns, depth};
}

/// c = a' b, where a is dense.
TileProduct transposed_product_of(const float* a, const float* b, float* c, Index rows,
                                  Index columns, Index depth) {
  return {a, 1, rows, b, c, rows, columns, depth};
}

}  // namespace

TiledMlp::TiledMlp(BufferSet& buffers, const Sequence& sequence, Simd simd, bool is_trained)
    : kernels_(TileKernels::with(simd)) {
  Index inputs = pitch_for(sequence.front().input.size());
  Index widest = 0;
  for (const Layer& layer : sequence) {
    const bool is_first = &layer == &sequence.front(), is_last = &layer == &sequence.back();
    const Index size = layer.output.size();
    const Index outputs = is_last ? pitch_for(size) : round_up(size, TileProduct::column_multiple);
    const auto add_if = [&](bool is_needed, Index floats) {
      return is_needed ? buffers.add<float>(floats) : nullptr;
    };
    const bool has_pairs = kernels_.bfloat16 != nullptr && !is_first && !is_last;
    stages_.push_back({.layer = layer,
                       .inputs = inputs,
                       .outputs = outputs,
                       .weights = add_if(!is_first, outputs * inputs),
                       .transposed_weights = add_if(!is_last, inputs * outputs),
                       .biases = buffers.add<float>(outputs),
                       .weight_pairs = add_if(has_pairs, outputs * inputs / 2),
                       .transposed_pairs = add_if(has_pairs, inputs * outputs / 2),
                       .weight_gradient = add_if(is_trained, outputs * inputs),
                       .bias_gradient = add_if(is_trained, outputs),
                       .output = buffers.add<float>(max_rows, outputs),
                       .output_gradient = add_if(is_trained, max_rows * outputs)});
    inputs = outputs;
    widest = greater(widest, outputs);
  }
  if (kernels_.bfloat16 == nullptr) return;
  left_pairs_ = buffers.add<float>(max_rows, widest / 2);
  right_pairs_ = buffers.add<float>(max_rows, widest / 2);
}

void TiledMlp::load(const float* parameters, bool allows_bfloat16) {
  bfloat16_ = allows_bfloat16 ? kernels_.bfloat16 : nullptr;
  for (const Stage& stage : stages_) {
    const Index rows = stage.layer.output.size(), columns = stage.layer.input.size();
    const Rows<const float> given{parameters + stage.layer.weights, columns};
    std::copy_n(parameters + stage.layer.biases, rows, stage.biases);
    if (stage.weights != nullptr) copy_matrix(given, {stage.weights, stage.inputs}, rows, columns);
    if (stage.transposed_weights != nullptr)
      transpose_matrix(given, {stage.transposed_weights, stage.outputs}, rows, columns);
    if (bfloat16_ == nullptr || stage.weight_pairs == nullptr) continue;
    bfloat16_->pair_rows(stage.weights, stage.outputs, stage.inputs, stage.weight_pairs);
    bfloat16_->pair_rows(stage.transposed_weights, stage.inputs, stage.outputs,
                         stage.transposed_pairs);
  }
}

void TiledMlp::forward(const float* input, Index rows) {
  const Stage &first = stages_.front(), &last = stages_.back();
  const auto forward_first =
      bfloat16_ != nullptr ? bfloat16_->forward_first : kernels_.products.forward;
  forward_first(
      product_of(input, first.transposed_weights, first.output, rows, first.outputs, first.inputs),
      first.biases);
  const std::size_t hidden = stages_.size() - 1;
  for (std::size_t i = 1; i < hidden; ++i) forward_hidden(stages_[i - 1], stages_[i], rows);
  kernels_.forward_outputs({stages_[hidden - 1].output, last.weights, last.biases, last.output,
                            rows, last.inputs, last.layer.output.size(), last.outputs});
}

// Y = tanh(X W' + b)
void TiledMlp::forward_hidden(const Stage& before, const Stage& stage, Index rows) {
  const Index inputs = stage.inputs, outputs = stage.outputs;
  if (bfloat16_ == nullptr) {
    kernels_.products.forward(
        product_of(before.output, stage.transposed_weights, stage.output, rows, outputs, inputs),
        stage.biases);
    return;
  }
  bfloat16_->pair_columns(before.output, rows, inputs, left_pairs_);
  bfloat16_->products.forward(
      product_of(left_pairs_, stage.transposed_pairs, stage.output, rows, outputs, inputs / 2),
      stage.biases);
}

// A stage's output_gradient is that of its sums, before the tanh.
void TiledMlp::backward(const float* input, Index rows) {
  const std::size_t hidden = stages_.size() - 1;
  backward_outputs(stages_[hidden - 1], stages_[hidden], rows);
  for (std::size_t i = hidden - 1; i > 0; --i) backward_hidden(stages_[i - 1], stages_[i], rows);
  const Stage& first = stages_.front();  // dW' += X' dY
  kernels_.products.accumulate(transposed_product_of(
      input, first.output_gradient, first.weight_gradient, first.inputs, first.outputs, rows));
}

// dW += dY' X, and dX = (dY W) (1 - X^2).
void TiledMlp::backward_hidden(const Stage& before, const Stage& stage, Index rows) {
  const Index inputs = stage.inputs, outputs = stage.outputs;
  const float *x = before.output, *dy = stage.output_gradient;
  if (bfloat16_ == nullptr) {
    kernels_.products.accumulate(
        transposed_product_of(dy, x, stage.weight_gradient, outputs, inputs, rows));
    kernels_.products.backward(
        product_of(dy, stage.weights, before.output_gradient, rows, inputs, outputs), x,
        before.bias_gradient);
    return;
  }
  bfloat16_->pair_rows(dy, rows, outputs, left_pairs_);
  bfloat16_->pair_rows(x, rows, inputs, right_pairs_);
  bfloat16_->products.accumulate(transposed_product_of(
      left_pairs_, right_pairs_, stage.weight_gradient, outputs, inputs, rows / 2));
  bfloat16_->pair_columns(dy, rows, outputs, left_pairs_);
  bfloat16_->products.backward(product_of(left_pairs_, stage.weight_pairs, before.output_gradient,
                                          rows, inputs, outputs / 2),
                               x, before.bias_gradient);
}

// As above, in float32. No product has made this dY, so its rows are still to be added up.
void TiledMlp::backward_outputs(const Stage& before, const Stage& stage, Index rows) {
  const float *x = before.output, *dy = stage.output_gradient;
  const Index size = stage.layer.output.size();
  for (Index column = 0; column < size; ++column) {
    float sum = 0;
    for (Index row = 0; row < rows; ++row) sum += dy[row * stage.outputs + column];
    stage.bias_gradient[column] += sum;
  }
  kernels_.products.accumulate(
      transposed_product_of(dy, x, stage.weight_gradient, stage.outputs, stage.inputs, rows));
  kernels_.products.backward(
      {dy, stage.outputs, 1, stage.weights, before.output_gradient, rows, stage.inputs, size}, x,
      before.bias_gradient);
}

void TiledMlp::take_gradient(float* gradient) {
  for (const Stage& stage : stages_) {
    const Index rows = stage.layer.output.size(), columns = stage.layer.input.size();
    const Rows<float> wanted{gradient + stage.layer.weights, columns};
    if (&stage == &stages_.front()) {
      transpose_matrix({stage.weight_gradient, stage.outputs}, wanted, columns, rows);
    } else {
      copy_matrix({stage.weight_gradient, stage.inputs}, wanted, rows, columns);
    }
    std::copy_n(stage.bias_gradient, rows, gradient + stage.layer.biases);
    std::fill_n(stage.weight_gradient, stage.outputs * stage.inputs, 0);
    std::fill_n(stage.bias_gradient, stage.outputs, 0);
  }
}

}  // namespace weft::ppo::cpu
