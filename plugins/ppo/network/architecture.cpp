#include <ppo/network/architecture.hpp>

#include <weft/sdk/random.hpp>

#include <ppo/network/orthogonal.hpp>

#include <numbers>

namespace weft::ppo {
namespace {

struct Filters {
  Index channels, side, stride;
};

/// The small network's first stride grows with the picture, so that its later layers keep their
/// size.
std::vector<Filters> filters_of(Network network, const Extents& image) {
  if (network == Network::nature_cnn) return {{32, 8, 4}, {64, 4, 2}, {64, 3, 1}};
  const auto stride = greater<Index>(lesser(image.rows, image.columns) / 14, 1);
  if (network == Network::small_cnn) return {{16, 2 * stride, stride}, {32, 3, 2}};
  return {};
}

}  // namespace

std::vector<Index> default_hidden(Network network) {
  if (network == Network::mlp) return {64, 64};
  return {network == Network::small_cnn ? 128 : 512};
}

Network default_network(const Spaces& spaces) {
  const bool fits = spaces.has_pixels && lesser(spaces.observation[1], spaces.observation[2]) >= 4;
  return fits ? Network::small_cnn : Network::mlp;
}

ObservationLayout layout_of(const Spaces& spaces) {
  if (spaces.has_pixels) return {spaces.observation_size(), spaces.numbers};
  return {0, spaces.observation_size()};
}

Scaling Scaling::identity(const Spaces& spaces) {
  const Index size = layout_of(spaces).features;
  Scaling scaling{std::vector<float>(size, 0), std::vector<float>(size, 1)};
  if (spaces.has_pixels) scaling.pixel_scales.assign(spaces.observation[0], 1);
  for (std::size_t i = 0; i < spaces.low.size() && !spaces.is_discrete(); ++i) {
    scaling.actions.push_back(
        {static_cast<float>(spaces.low[i]), static_cast<float>(spaces.high[i]), 0, 1});
  }
  return scaling;
}

Architecture::Architecture(const Spaces& sizes, Network kind, const std::vector<Index>& hidden,
                           bool with_value)
    : spaces(sizes),
      network(kind),
      has_value(with_value),
      input{.channels = sizes.observation_size()},
      policy_size(sizes.is_discrete() ? sizes.total_choices() : sizes.action_size()) {
  const bool is_mlp = network == Network::mlp;
  const char* name = network_names.at(static_cast<std::size_t>(network));
  if (!is_mlp && !spaces.has_pixels)
    throw InputError(
        concat("the network ", name, " needs pixels, and the environment gives numbers"));
  if (spaces.has_pixels)
    input = {spaces.observation[1], spaces.observation[2], spaces.observation[0]};

  // Returns the offset of `count` more parameters.
  const auto append = [&](Index count) {
    return std::exchange(parameter_count, round_up(parameter_count + count, 16));
  };
  const auto add_sequence = [&](Index outputs) {
    Sequence& sequence = sequences.emplace_back();
    Extents in = input;
    const auto add = [&](Extents window, Index stride, Index channels, Activation activation) {
      if (window.rows > in.rows || window.columns > in.columns)
        throw InputError(concat("pictures of ", input.columns, 'x', input.rows,
                                " are too small for the network ", name));
      const Extents out{(in.rows - window.rows) / stride + 1,
                        (in.columns - window.columns) / stride + 1, channels};
      sequence.push_back({{in, window, stride, out},
                          activation,
                          append(channels * window.size()),
                          append(channels)});
      in = out;
    };
    for (const auto& [channels, side, stride] : filters_of(network, input))
      add({side, side, in.channels}, stride, channels, Activation::relu);
    if (spaces.numbers > 0) {
      joining_layer = sequence.size();
      in = {.channels = in.size() + spaces.numbers};
    }
    for (const Index width : hidden)
      add(in, 1, width, is_mlp ? Activation::tanh : Activation::relu);
    add(in, 1, outputs, Activation::none);
  };
  add_sequence(policy_size + (has_value && !is_mlp ? 1 : 0));
  if (has_value && is_mlp) add_sequence(1);
  if (!spaces.is_discrete()) log_std = append(policy_size);
  parameter_count = round_up(parameter_count, 256);
}

Index Architecture::activation_size() const {
  Index size = input.size();
  for (const Sequence& sequence : sequences) {
    for (const Layer& layer : sequence) size += layer.output.size();
    if (joining_layer) size += sequence[*joining_layer].input.size();
  }
  return size;
}

Index Architecture::multiply_adds() const {
  Index count = 0;
  for (const Sequence& sequence : sequences) {
    for (const Layer& layer : sequence) count += layer.output.size() * layer.window.size();
  }
  return count;
}

std::vector<float> Architecture::initial_parameters(std::uint64_t seed, double action_std) const {
  std::vector<float> parameters(parameter_count);
  const auto fill = [&](const Layer& layer, Interval rows, float gain) {
    const Index start = layer.weights + rows.begin * layer.window.size();
    fill_orthogonal(&parameters[start], rows.size(), layer.window.size(), gain,
                    random_bits(seed, start));
  };
  for (const Sequence& sequence : sequences) {
    for (const Layer& layer : std::span(sequence).first(sequence.size() - 1))
      fill(layer, {0, layer.output.channels}, std::numbers::sqrt2_v<float>);
  }
  fill(sequences.front().back(), {0, policy_size}, 0.01F);
  const Layer& last = sequences.back().back();
  if (has_value) fill(last, {last.output.channels - 1, last.output.channels}, 1);
  if (!spaces.is_discrete())
    std::fill_n(&parameters[log_std], policy_size, static_cast<float>(std::log(action_std)));
  return parameters;
}

}  // namespace weft::ppo
