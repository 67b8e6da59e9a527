#include <ppo/network/architecture.hpp>

#include <weft/sdk/random.hpp>

#include <numbers>
#include <numeric>

namespace weft::ppo {
namespace {

struct Filters {
  Index channels, side, stride;
};

/// The small network's first stride grows with the picture, so that the rest stays the same.
std::vector<Filters> filters_of(Network network, const Extents& image) {
  if (network == Network::nature_cnn) return {{32, 8, 4}, {64, 4, 2}, {64, 3, 1}};
  const auto stride = greater<Index>(lesser(image.rows, image.columns) / 14, 1);
  if (network == Network::small_cnn) return {{16, 2 * stride, stride}, {32, 3, 2}};
  return {};
}

/// By Gram and Schmidt, on the rows or the columns, whichever are fewer.
void fill_orthogonal(float* weights, Index rows, Index columns, float gain, std::uint64_t seed) {
  const Index count = lesser(rows, columns);
  const Index length = greater(rows, columns);
  std::vector<float> basis(count * length);
  const auto dot = [length](const float* a, const float* b) {
    return std::transform_reduce(a, a + length, b, 0.0F);
  };
  for (Index i = 0; i < count; ++i) {
    float* own = &basis[i * length];
    for (Index j = 0; j < length; ++j) own[j] = random_normal(seed, i * length + j);
    for (const float* earlier = basis.data(); earlier != own; earlier += length) {
      const float shared = dot(own, earlier);
      for (Index j = 0; j < length; ++j) own[j] -= shared * earlier[j];
    }
    const float norm = greater(std::sqrt(dot(own, own)), 1e-20F);
    for (Index j = 0; j < length; ++j) {
      own[j] /= norm;
      weights[rows <= columns ? i * columns + j : j * columns + i] = gain * own[j];
    }
  }
}

}  // namespace

std::vector<Index> usual_hidden(Network network) {
  if (network == Network::mlp) return {64, 64};
  return {network == Network::small_cnn ? 128 : 512};
}

Architecture::Architecture(const Spaces& sizes, Network kind, const std::vector<Index>& hidden,
                           bool with_value)
    : spaces(sizes),
      network(kind),
      has_value(with_value),
      input{.channels = sizes.observation_size()},
      policy_size(sizes.choices > 0 ? sizes.choices : sizes.action_size()) {
  const bool is_mlp = network == Network::mlp;
  const char* name = network_names.at(static_cast<std::size_t>(network));
  if (!is_mlp && !spaces.has_pixels)
    throw InputError(
        concat("the network ", name, " needs pixels, and the environment gives numbers"));
  if (spaces.has_pixels)
    input = {spaces.observation[1], spaces.observation[2], spaces.observation[0]};

  const auto take = [&](Index count) {
    return std::exchange(parameter_count, round_up(parameter_count + count, 16));
  };
  const auto add_chain = [&](Index outputs) {
    Chain& chain = chains.emplace_back();
    Extents in = input;
    const auto add = [&](Extents window, Index stride, Index channels, Activation activation) {
      if (window.rows > in.rows || window.columns > in.columns)
        throw InputError(concat("pictures of ", input.columns, 'x', input.rows,
                                " are too small for the network ", name));
      const Extents out{(in.rows - window.rows) / stride + 1,
                        (in.columns - window.columns) / stride + 1, channels};
      chain.push_back(
          {in, window, stride, out, activation, take(channels * window.size()), take(channels)});
      in = out;
    };
    for (const auto& [channels, side, stride] : filters_of(network, input))
      add({side, side, in.channels}, stride, channels, Activation::relu);
    for (const Index width : hidden)
      add(in, 1, width, is_mlp ? Activation::tanh : Activation::relu);
    add(in, 1, outputs, Activation::none);
  };
  add_chain(policy_size + (has_value && !is_mlp ? 1 : 0));
  if (has_value && is_mlp) add_chain(1);
  if (spaces.choices == 0) log_deviations = take(policy_size);
  parameter_count = round_up(parameter_count, flat_width);
}

Index Architecture::activation_size() const {
  Index size = input.size();
  for (const Chain& chain : chains) {
    for (const Layer& layer : chain) size += layer.output.size();
  }
  return size;
}

std::vector<float> Architecture::initial_parameters(std::uint64_t seed) const {
  std::vector<float> parameters(parameter_count);
  const auto fill = [&](const Layer& layer, Interval rows, float gain) {
    const Index start = layer.weights + rows.begin * layer.window.size();
    fill_orthogonal(&parameters[start], rows.size(), layer.window.size(), gain,
                    random_bits(seed, start));
  };
  for (const Chain& chain : chains) {
    for (const Layer& layer : std::span(chain).first(chain.size() - 1))
      fill(layer, {0, layer.output.channels}, std::numbers::sqrt2_v<float>);
  }
  fill(chains.front().back(), {0, policy_size}, 0.01F);
  const Layer& last = chains.back().back();
  if (has_value) fill(last, {last.output.channels - 1, last.output.channels}, 1);
  return parameters;
}

}  // namespace weft::ppo
