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
  Tensor source, mask, target, output;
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

  static void describe(Schema<Arguments>& schema) {
    using A = Arguments;
    schema.input("source", &A::source, PortKind::image, "the image that the patch comes from")
        .flag('s');
    schema
        .input("mask", &A::mask, PortKind::mask,
               "selects the patch; without it, the source's alpha does, or else all of the source")
        .flag('m')
        .optional();
    schema.input("target", &A::target, PortKind::image, "the image that the patch goes into")
        .flag('t');
    schema.output("output", &A::output, PortKind::image, "the target with the patch blended in")
        .flag('o');

    schema.option("from", &A::from,
                  "X,Y of the mask's top-left pixel in the source; 0,0 if they are of one size");
    schema.option("at", &A::at, "X,Y of the mask's top-left pixel in the target");
    schema.option("select", &A::select, "the part of the mask that is the patch")
        .choices({"auto", "light", "dark", "nonzero", "alpha"});
    schema.option("fill-overhang", &A::fills_overhang,
                  "fill in smoothly what the mask selects beyond the source's edge");
    schema.option("luma", &A::takes_luma, "reduce a colour source to its luma for a grey target");
    schema
        .option("gradient", &A::gradient,
                "the gradient to follow: the source's, the average of both, or the stronger")
        .flag('g')
        .choices({"src", "avg", "max"});
    schema
        .option("method", &A::method,
                "multigrid is exact and stops by itself; equ sweeps a list of the unknowns, and "
                "grid the rectangle around them")
        .choices({"multigrid", "equ", "grid"});
    schema
        .option("iterations", &A::iterations,
                "stop equ or grid after this many sweeps, and not at the solution")
        .flag('n')
        .range(0);
    schema
        .option("sweep", &A::sweep,
                "the order of a sweep; red-black for equ and jacobi for grid if not given")
        .choices({"jacobi", "red-black"});
    schema.option("grid-x", &A::grid_x, "rows in a tile of grid; 0 lets the backend choose")
        .range(0);
    schema.option("grid-y", &A::grid_y, "columns in a tile of grid; 0 lets the backend choose")
        .range(0);
    schema
        .option("residual-interval", &A::residual_interval,
                "sweeps between measurements of the residual; 0 for only the last")
        .range(0);
    schema
        .option("mpi-sync-interval", &A::sync_interval,
                "the most sweeps between exchanges among ranks; it changes only the speed")
        .range(1);
  }
};

}  // namespace weft::poisson
