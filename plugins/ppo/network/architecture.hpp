// Which layers a network has, and where their parameters lie.
#pragma once

#include <weft/sdk/environment.hpp>

#include <ppo/network/layer.hpp>

#include <array>
#include <vector>

namespace weft::ppo {

enum class Network : std::uint8_t { mlp, small_cnn, nature_cnn };
inline constexpr std::array network_names{"mlp", "small-cnn", "nature-cnn"};

/// The widths of the dense layers that a network has unless others are asked for.
std::vector<Index> usual_hidden(Network network);

/// Layers from the observation on, each feeding the next.
using Chain = std::vector<Layer>;

/// The policy's outputs are the first of the first chain, and the value is the last of the last. So
/// an MLP has a chain for each, and a CNN one that they share.
struct Architecture {
  /// Throws InputError if that network cannot take the observations.
  Architecture(const Spaces& sizes, Network kind, const std::vector<Index>& hidden,
               bool with_value);

  Spaces spaces;
  Network network;
  bool has_value;
  Extents input;
  Index policy_size;  ///< Logits, or means.
  std::vector<Chain> chains;
  Index log_deviations = 0;   ///< Where they start among the parameters, for continuous actions.
  Index parameter_count = 0;  ///< With gaps, which hold zeros, up to a multiple of flat_width.

  /// The floats that a sample has in all layers together.
  [[nodiscard]] Index activation_size() const;

  /// Orthogonal weights (Saxe et al., 2014), small ones for the policy's outputs, and zero biases.
  [[nodiscard]] std::vector<float> initial_parameters(std::uint64_t seed) const;
};

}  // namespace weft::ppo
