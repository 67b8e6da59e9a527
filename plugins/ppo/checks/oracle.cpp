#include "ppo/checks/oracle.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace weft::oracle {
namespace {

using test::Array;
using test::Arrays;

Array convolve(const Array& image, const Array& filters, Index stride) {
  const auto [channels, rows, columns] = std::tuple{image.shape[0], image.shape[1], image.shape[2]};
  const Index side = filters.shape[2];
  Array result({filters.shape[0], (rows - side) / stride + 1, (columns - side) / stride + 1});
  double* sum = result.values.data();
  for (Index filter = 0; filter < filters.shape[0]; ++filter) {
    for (Index place = 0; place < result.shape[1] * result.shape[2]; ++place, ++sum) {
      const double* corner =
          &image.values[stride * (place / result.shape[2] * columns + place % result.shape[2])];
      const double* weight = &filters.values[filter * channels * side * side];
      for (Index c = 0; c < channels; ++c) {
        for (Index y = 0; y < side; ++y, weight += side)
          *sum += std::inner_product(weight, weight + side, corner + (c * rows + y) * columns, 0.0);
      }
    }
  }
  return result;
}

Array apply_module(const Arrays& tensors, const std::string& name, const Array& input,
                   Index stride) {
  const Array& weights = tensors.at(name + ".weight");
  const Array& biases = tensors.at(name + ".bias");
  Array output({weights.shape[0]});
  if (weights.shape.size() == 4) output = convolve(input, weights, stride);
  for (Index row = 0; row < weights.shape[0] && weights.shape.size() == 2; ++row)
    output.values[row] = std::inner_product(input.values.begin(), input.values.end(),
                                            &weights.values[row * weights.shape[1]], 0.0);
  for (std::size_t i = 0; i < output.values.size(); ++i)
    output.values[i] += biases.values[i * biases.values.size() / output.values.size()];
  return output;
}

/// The outputs of a Sequential. `x` is left as the input of its last module. The `numbers` follow
/// the input of its first dense layer.
Array run_sequence(const Arrays& tensors, const std::string& sequence,
                   const std::vector<Index>& strides, Array& x,
                   const std::vector<double>& numbers) {
  std::vector<std::string> modules;
  for (int i = 0; i < 20; ++i) {
    if (tensors.contains(concat(sequence, '.', i, ".weight")))
      modules.push_back(concat(sequence, '.', i));
  }
  for (std::size_t i = 0; i + 1 < modules.size(); ++i) {
    if (i == strides.size()) x.values.insert(x.values.end(), numbers.begin(), numbers.end());
    x = apply_module(tensors, modules[i], x, i < strides.size() ? strides[i] : 0);
    for (double& value : x.values)
      value = strides.empty() ? std::tanh(value) : std::max(value, 0.0);
  }
  return apply_module(tensors, modules.back(), x, 0);
}

struct Likelihood {
  double log_probability = 0, entropy = 0;
};

/// `legal` is empty, or has a flag for each logit.
Likelihood categorical(const std::vector<double>& logits, const std::vector<Index>& parts,
                       const std::vector<double>& legal, const double* action) {
  Likelihood result;
  Index first = 0;
  for (const Index choices : parts) {
    std::vector<double> weights;
    for (Index i = first; i < first + choices; ++i) {
      if (legal.empty() || legal[i] != 0) weights.push_back(std::exp(logits[i]));
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    result.log_probability += logits[first + static_cast<Index>(*action++)] - std::log(total);
    for (const double weight : weights) result.entropy -= weight / total * std::log(weight / total);
    first += choices;
  }
  return result;
}

/// Empty if the array is.
std::vector<double> row_of(const Array& array, std::size_t n) {
  if (array.values.empty()) return {};
  const double* first = &array.values[n * array.shape[1]];
  return {first, first + array.shape[1]};
}

Likelihood gaussian(const std::vector<double>& means, const std::vector<double>& log_std,
                    const double* action) {
  Likelihood result;
  for (std::size_t i = 0; i < means.size(); ++i) {
    const double variance = std::exp(2 * log_std[i]);
    result.log_probability -= std::pow(action[i] - means[i], 2) / (2 * variance) +
                              std::log(2 * std::numbers::pi * variance) / 2;
    result.entropy += std::log(2 * std::numbers::pi * std::numbers::e * variance) / 2;
  }
  return result;
}

}  // namespace

double ppo_loss(const Arrays& tensors, const Minibatch& batch) {
  const std::vector<double>& advantages = batch.advantages.values;
  const auto count = static_cast<double>(advantages.size());
  const double mean = std::accumulate(advantages.begin(), advantages.end(), 0.0) / count;
  double variance = 0;
  for (const double advantage : advantages) variance += std::pow(advantage - mean, 2) / count;

  double loss = 0;
  for (std::size_t n = 0; n < advantages.size(); ++n) {
    Array observation(
        test::Shape(batch.observations.shape.begin() + 1, batch.observations.shape.end()));
    for (std::size_t i = 0; i < observation.values.size(); ++i)
      observation.values[i] = batch.observations.values[n * observation.values.size() + i] /
                              (observation.shape.size() == 3 ? 255 : 1);
    Array features = observation;
    const std::vector<double> outputs =
        run_sequence(tensors, "policy", batch.strides, features, row_of(batch.numbers, n)).values;
    const double value =
        run_sequence(tensors, "value", {}, batch.strides.empty() ? observation : features,
                     row_of(batch.numbers, n))
            .values[0];
    const auto [log_probability, entropy] =
        tensors.contains("log_std")
            ? gaussian(outputs, tensors.at("log_std").values,
                       &batch.actions.values[n * outputs.size()])
            : categorical(outputs,
                          batch.parts.empty() ? std::vector{std::ssize(outputs)} : batch.parts,
                          row_of(batch.masks, n),
                          &batch.actions.values[n * std::max<std::size_t>(batch.parts.size(), 1)]);

    const double advantage = (advantages[n] - mean) / std::sqrt(variance);
    const double ratio = std::exp(log_probability - batch.log_probabilities.values[n]);
    loss -=
        std::min(ratio * advantage, std::clamp(ratio, 1 - batch.clip, 1 + batch.clip) * advantage);
    loss += batch.value_weight * std::pow(value - batch.targets.values[n], 2) -
            batch.entropy_weight * entropy;
  }
  return loss / count;
}

}  // namespace weft::oracle
