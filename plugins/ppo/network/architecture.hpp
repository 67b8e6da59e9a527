// Which layers a network has, and where their parameters lie.
#pragma once

#include <weft/sdk/environment.hpp>

#include <ppo/network/layer.hpp>
#include <ppo/network/samples.hpp>

#include <array>
#include <optional>
#include <vector>

namespace weft::ppo {

enum class Network : std::uint8_t { mlp, small_cnn, nature_cnn };
inline constexpr std::array network_names{"mlp", "small-cnn", "nature-cnn"};

/// What one core with AVX2 takes for a multiply-add in a network. The newest take a third of it.
inline constexpr double seconds_per_multiply_add = 25e-12;

/// The small CNN for pictures that are large enough for it, and else the MLP.
Network default_network(const Spaces& spaces);

ObservationLayout layout_of(const Spaces& spaces);

/// The default widths of a network's dense layers.
std::vector<Index> default_hidden(Network network);

/// Layers that each feed the next. The first one takes the observation.
using Sequence = std::vector<Layer>;

/// Between an environment's units and the network's.
struct Scaling {
  std::vector<float> means, scales;          ///< input = (feature - mean) * scale
  std::vector<float> pixel_scales{};         ///< For each channel of a picture.
  std::vector<weft_action_range> actions{};  ///< For each component of a continuous action.

  static Scaling identity(const Spaces& spaces);
};

/// An MLP has one sequence for the policy and one for the value. A CNN has a single sequence, whose
/// last layer gives the policy's outputs and then the value. Checkpoints depend on the offsets of
/// the parameters: see files/checkpoint.cpp.
struct Architecture {
  /// Throws InputError if that network cannot take the observations.
  Architecture(const Spaces& sizes, Network kind, const std::vector<Index>& hidden,
               bool with_value);

  Spaces spaces;
  Network network;
  bool has_value;
  Extents input;  ///< The picture, or if there is none, the features.
  /// The layer whose input is followed by the numbers beside a picture, if there are any.
  std::optional<std::size_t> joining_layer;
  Index policy_size;  ///< The number of logits, or of a continuous action's means.
  std::vector<Sequence> sequences;
  Index log_std = 0;  ///< For continuous actions, the offset of the log standard deviations.
  Index parameter_count = 0;  ///< It includes the padding, which holds zeros.

  /// The number of floats in one sample's input and in the outputs of all layers.
  [[nodiscard]] Index activation_size() const;

  /// The multiply-adds of one sample's forward pass.
  [[nodiscard]] Index multiply_adds() const;

  /// Orthogonal weights, which are small for the policy's outputs, and zero biases.
  [[nodiscard]] std::vector<float> initial_parameters(std::uint64_t seed,
                                                      double action_std = 1) const;
};

}  // namespace weft::ppo
