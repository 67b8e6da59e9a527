// The options and ports of the edits.
#pragma once

#include <weft/sdk/schema.hpp>

#include <array>
#include <cstdint>
#include <optional>

namespace weft::poisson {

enum class Edit : std::uint8_t { blend, recolour, relight, flatten, fill, tile, integrate };
enum class Gradient : std::uint8_t { src, avg, max };
enum class Method : std::uint8_t { multigrid, equ, grid };
enum class Sweep : std::uint8_t { jacobi, red_black };
enum class Select : std::uint8_t { automatic, light, dark, nonzero, alpha };
enum class Flip : std::uint8_t { none, horizontal, vertical, both };

/// The members of all edits. Each edit declares those that it has.
struct Arguments {
  Edit edit = Edit::blend;
  Data source, mask, target, output, track;

  // The patch and its place.
  std::optional<std::array<int, 2>> from;
  std::array<int, 2> at{};
  std::optional<std::array<int, 2>> mask_at;  ///< `at`, for the edits that have no source.
  Select select = Select::automatic;
  bool is_matte = false;
  double feather = 0, scale = 1, rotate = 0;
  Flip flip = Flip::none;
  bool fills_overhang = false;

  // The field to follow.
  Gradient gradient = Gradient::src;
  double keep_colours = 0;
  bool takes_luma = false, is_monochrome = false, is_linear = false, is_steady = false;
  std::array<double, 3> gains{1.5, 0.5, 0.5};
  double alpha = 0.2, beta = 0.2;
  std::array<double, 2> thresholds{30, 45};
  int aperture = 3;
  Tensor dx, dy, laplacian;
  bool is_centred = false;

  // The solver.
  Method method = Method::multigrid;
  std::optional<int> iterations;
  std::optional<Sweep> sweep;
  int grid_x = 0, grid_y = 0;
  int residual_interval = 0;
  std::optional<int> sync_interval;

  Tensor weights, until;  ///< Only DropInArguments declares these.

  /// Throws InputError for an option that the method cannot honour.
  void check() const;

  /// Throws InputError if `weights` or `until` does not fit the other inputs.
  void check_drop_in_inputs() const;

  /// The number of the frame, if an input is one of a clip.
  [[nodiscard]] std::optional<Index> frame() const;

  [[nodiscard]] double core_seconds() const;
};

/// Whether the input is a frame of a clip.
bool is_frame(const Data& input);

template <Edit own>
struct ArgumentsOf : Arguments {
  ArgumentsOf() { edit = own; }
  static void describe(Schema<ArgumentsOf>& schema);
};

/// Those of `_poisson`, which does what OpenCV's and fpie's Python interfaces need in addition.
struct DropInArguments : Arguments {
  static void describe(Schema<DropInArguments>& schema);
};

}  // namespace weft::poisson
