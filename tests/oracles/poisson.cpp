#include "oracles/poisson.hpp"

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <cmath>

namespace weft::oracle {
namespace {

using test::Blend;
using test::Raster;
using Matrix = Eigen::SparseMatrix<double>;

struct Point {
  Index x, y;
};

/// A x = b, with a column of b and x for each colour.
struct System {
  std::vector<Point> pixels;
  Matrix a;
  Eigen::MatrixXd b, target;
};

/// The source in the target's channels, at a point of the target.
double source_at(const Blend& blend, Point p, Index c) {
  const auto sample = [&](Index channel) {
    return blend.source(p.x - blend.at[0] + blend.from[0], p.y - blend.at[1] + blend.from[1],
                        channel);
  };
  if (blend.source.colours() == 1) return sample(0);
  if (blend.target.colours() == 3) return sample(c);
  return static_cast<float>(0.299 * sample(0) + 0.587 * sample(1) + 0.114 * sample(2));
}

/// v(p, q), in the target's levels.
double guidance(const Blend& blend, Point p, Point q, Index c) {
  const auto in_source = [&](Point r) {
    return blend.source.contains(r.x - blend.at[0] + blend.from[0],
                                 r.y - blend.at[1] + blend.from[1]);
  };
  const double own =
      in_source(p) && in_source(q) ? source_at(blend, p, c) - source_at(blend, q, c) : 0;
  const double a = own * blend.target.white() / blend.source.white();
  const double b = blend.target(p.x, p.y, c) - blend.target(q.x, q.y, c);
  if (blend.gradient == "avg") return (a + b) / 2;
  // Cross-multiplied, so that a tie between two depths is exact.
  const bool target_is_stronger =
      std::abs(b) * blend.source.white() > std::abs(own) * blend.target.white();
  return blend.gradient == "max" && target_is_stronger ? b : a;
}

System assemble(const Blend& blend, const Raster& mask) {
  const Raster& target = blend.target;
  System system;
  Raster label(target.width, target.height);
  label.paint([&](Index x, Index y, Index) {
    const Point m{x - blend.at[0], y - blend.at[1]};
    if (!mask.contains(m.x, m.y) || mask(m.x, m.y) == 0) return -1.0;
    system.pixels.push_back({x, y});
    return static_cast<double>(system.pixels.size() - 1);
  });

  const int size = static_cast<int>(system.pixels.size());
  system.b = system.target = Eigen::MatrixXd::Zero(size, target.colours());
  std::vector<Eigen::Triplet<double>> entries;
  for (int k = 0; k < size; ++k) {
    const Point p = system.pixels[k];
    for (Index c = 0; c < target.colours(); ++c) system.target(k, c) = target(p.x, p.y, c);
    for (const Point q : {Point{p.x - 1, p.y}, {p.x + 1, p.y}, {p.x, p.y - 1}, {p.x, p.y + 1}}) {
      if (!target.contains(q.x, q.y)) continue;
      const int neighbour = static_cast<int>(label(q.x, q.y));
      entries.emplace_back(k, k, 1);
      if (neighbour >= 0) entries.emplace_back(k, neighbour, -1);
      for (Index c = 0; c < target.colours(); ++c) {
        system.b(k, c) += guidance(blend, p, q, c) + (neighbour < 0 ? target(q.x, q.y, c) : 0);
      }
    }
  }
  system.a.resize(size, size);
  system.a.setFromTriplets(entries.begin(), entries.end());
  return system;
}

System assemble(const Blend& blend) {
  if (!blend.mask) throw Error("the oracle needs a mask");
  return assemble(blend, *blend.mask);
}

bool covers(const System& system, const Raster& target) {
  return std::ssize(system.pixels) == target.width * target.height;
}

Raster paste(const System& system, Eigen::MatrixXd x, Raster picture) {
  if (covers(system, picture)) x.rowwise() += (system.target - x).colwise().mean().eval();
  for (Index k = 0; k < x.rows(); ++k) {
    for (Index c = 0; c < x.cols(); ++c) {
      picture(system.pixels[k].x, system.pixels[k].y, c) =
          picture.bits > 16 ? x(k, c) : std::clamp(std::round(x(k, c)), 0.0, picture.white());
    }
  }
  return picture;
}

}  // namespace

Raster solve_directly(const Blend& blend) {
  System system = assemble(blend);
  // A singular system is consistent, so adding x(0) = 0 to its first equation picks one solution.
  if (covers(system, blend.target)) system.a.coeffRef(0, 0) += 1;
  const Eigen::SimplicialLDLT<Matrix> cholesky(system.a);
  if (cholesky.info() != Eigen::Success) throw Error("the oracle's factorisation failed");
  return paste(system, cholesky.solve(system.b), blend.target);
}

std::string find_fault(const Blend& blend, const test::Blended& result) {
  const double error = max_difference(result.picture, solve_directly(blend));
  if (error > (blend.target.bits > 16 ? 5e-7 : 1)) return concat("a pixel is off by ", error);
  if (result.picture.bits != blend.target.bits) return "the depth has changed";
  if (!result.converged || result.progress.metric("iterations") > 20) return "it converges slowly";

  Raster restored = result.picture;
  for (const Point p : assemble(blend).pixels) {
    for (Index c = 0; c < restored.colours(); ++c)
      restored(p.x, p.y, c) = blend.target(p.x, p.y, c);
  }
  return restored == blend.target ? "" : "alpha, or a pixel outside the mask, has changed";
}

Raster sweep(const Blend& blend, Index sweeps, bool red_black) {
  const System system = assemble(blend);
  Point corner{blend.target.width, blend.target.height};
  for (const Point p : system.pixels) {
    corner = {std::min(corner.x, std::max<Index>(p.x - 1, 0)),
              std::min(corner.y, std::max<Index>(p.y - 1, 0))};
  }
  const Eigen::VectorXd diagonal = system.a.diagonal();
  Eigen::MatrixXd x = system.target;
  for (Index pass = 0; pass < (red_black ? 2 * sweeps : sweeps); ++pass) {
    const Eigen::MatrixXd residual = system.b - system.a * x;
    for (Index k = 0; k < x.rows(); ++k) {
      const Point p = system.pixels[k];
      if (red_black && (p.x - corner.x + p.y - corner.y + pass) % 2 == 0) continue;
      x.row(k) += residual.row(k) / diagonal(k);
    }
  }
  return paste(system, x, blend.target);
}

}  // namespace weft::oracle
