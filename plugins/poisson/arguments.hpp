// The options and ports of `poisson`.
#pragma once

#include <weft/sdk/schema.hpp>

#include <array>
#include <cstdint>
#include <optional>

namespace weft::poisson {

enum class Gradient : std::uint8_t { src, avg, max };
enum class Method : std::uint8_t { multigrid, equ, grid };
enum class Sweep : std::uint8_t { jacobi, red_black };
enum class Select : std::uint8_t { automatic, light, dark, nonzero, alpha };

struct Arguments {
  Tensor source, mask;
  Data target, output;
  std::optional<std::array<int, 2>> from;
  std::array<int, 2> at{};
  Select select = Select::automatic;
  bool fills_overhang = false, takes_luma = false;
  Gradient gradient = Gradient::src;
  Method method = Method::multigrid;
  std::optional<int> iterations;
  std::optional<Sweep> sweep;
  int grid_x = 0, grid_y = 0;
  int residual_interval = 0;
  std::optional<int> sync_interval;

  Tensor weights, until;  ///< Only DropInArguments declares these.

  static void describe(Schema<Arguments>& schema);

  /// Throws InputError for an option that the method cannot honour.
  void check() const;

  /// Throws InputError if `weights` or `until` does not fit the other inputs.
  void check_drop_in_inputs() const;

  [[nodiscard]] double core_seconds() const;
};

/// Those of `_poisson`, which does what OpenCV's and fpie's Python interfaces need in addition.
struct DropInArguments : Arguments {
  static void describe(Schema<DropInArguments>& schema);
};

}  // namespace weft::poisson
