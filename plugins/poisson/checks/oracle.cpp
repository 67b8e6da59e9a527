#include "poisson/checks/oracle.hpp"

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <cmath>

namespace weft::oracle {
namespace {

using test::Blend;
using test::Raster;
using Matrix = Eigen::SparseMatrix<double>;

/// A x = b, with a column of b and x for each colour.
struct System {
  std::vector<Point> pixels;
  Matrix a;
  Eigen::MatrixXd b, target;
};

bool is_erased(const Raster& picture, Point p) {
  return picture.contains(p.x, p.y) && picture.channels % 2 == 0 &&
         picture(p.x, p.y, picture.colours()) == 0;
}

bool shows(const Raster& picture, Point p) {
  return picture.contains(p.x, p.y) && !is_erased(picture, p);
}

/// The point of the source that lands on the target's point p.
Point on_source(const Blend& blend, Point p) {
  return {p.x - blend.at[0] + blend.from[0], p.y - blend.at[1] + blend.from[1]};
}

/// The source in the target's channels, at a point of the target.
double source_at(const Blend& blend, Point p, Index c) {
  const Point s = on_source(blend, p);
  const auto sample = [&](Index channel) { return blend.source(s.x, s.y, channel); };
  if (blend.source.colours() == 1) return sample(0);
  if (blend.target.colours() == 3) return sample(c);
  return static_cast<float>(0.299 * sample(0) + 0.587 * sample(1) + 0.114 * sample(2));
}

/// v(p, q), in the target's levels.
double guidance(const Blend& blend, Point p, Point q, Index c) {
  const auto in_source = [&](Point r) { return shows(blend.source, on_source(blend, r)); };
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

System assemble(const Equations& equations) {
  const Raster& target = equations.target;
  System system;
  Raster label(target.width, target.height);
  label.paint([&](Index x, Index y, Index) {
    if (equations.selected(x, y) == 0 || is_erased(target, {x, y})) return -1.0;
    system.pixels.push_back({x, y});
    return static_cast<double>(system.pixels.size() - 1);
  });

  const int size = static_cast<int>(system.pixels.size());
  system.b = system.target = Eigen::MatrixXd::Zero(size, target.colours());
  std::vector<Eigen::Triplet<double>> entries;
  for (int k = 0; k < size; ++k) {
    const Point p = system.pixels[k];
    for (Index c = 0; c < target.colours(); ++c) {
      system.target(k, c) = target(p.x, p.y, c);
      if (equations.screening > 0) system.b(k, c) = equations.screening * equations.anchor(p, c);
    }
    entries.emplace_back(k, k, equations.screening);
    for (const Point q : {Point{p.x - 1, p.y}, {p.x + 1, p.y}, {p.x, p.y - 1}, {p.x, p.y + 1}}) {
      if (!shows(target, q)) continue;
      const int neighbour = static_cast<int>(label(q.x, q.y));
      entries.emplace_back(k, k, 1);
      if (neighbour >= 0) entries.emplace_back(k, neighbour, -1);
      for (Index c = 0; c < target.colours(); ++c) {
        system.b(k, c) += equations.guidance(p, q, c) + (neighbour < 0 ? target(q.x, q.y, c) : 0);
      }
    }
  }
  system.a.resize(size, size);
  system.a.setFromTriplets(entries.begin(), entries.end());
  return system;
}

System assemble(const Blend& blend) { return assemble(equations_of(blend)); }

/// The connected sets of unknowns whose rows all sum to zero, which means that they touch no known
/// pixel.
std::vector<std::vector<Index>> islands_of(const Matrix& a) {
  std::vector<std::vector<Index>> islands;
  std::vector<bool> is_seen(a.cols());
  for (Index first = 0; first < a.cols(); ++first) {
    if (is_seen[first]) continue;
    is_seen[first] = true;
    std::vector<Index> members{first};
    double sum = 0;
    for (std::size_t next = 0; next < members.size(); ++next) {
      for (Matrix::InnerIterator entry(a, members[next]); entry; ++entry) {
        sum += entry.value();
        if (!is_seen[entry.row()]) members.push_back(entry.row());
        is_seen[entry.row()] = true;
      }
    }
    if (sum == 0) islands.push_back(members);
  }
  return islands;
}

Raster paste(const System& system, Eigen::MatrixXd x, Raster picture) {
  for (const std::vector<Index>& island : islands_of(system.a)) {
    Eigen::RowVectorXd shift = Eigen::RowVectorXd::Zero(x.cols());
    for (const Index k : island) shift += system.target.row(k) - x.row(k);
    for (const Index k : island) x.row(k) += shift / static_cast<double>(island.size());
  }
  for (Index k = 0; k < x.rows(); ++k) {
    for (Index c = 0; c < x.cols(); ++c) {
      picture(system.pixels[k].x, system.pixels[k].y, c) =
          picture.bits > 16 ? x(k, c) : std::clamp(std::round(x(k, c)), 0.0, picture.white());
    }
  }
  return picture;
}

Eigen::MatrixXd factorise_and_solve(const System& system) {
  // An island's equations are consistent, so adding x = 0 to its first one picks one solution.
  Matrix pinned = system.a;
  for (const std::vector<Index>& island : islands_of(system.a))
    pinned.coeffRef(island[0], island[0]) += 1;
  const Eigen::SimplicialLDLT<Matrix> cholesky(pinned);
  if (cholesky.info() != Eigen::Success) throw Error("the oracle's factorisation failed");
  return cholesky.solve(system.b);
}

}  // namespace

Equations equations_of(const Blend& blend) {
  if (!blend.mask) throw Error("the oracle needs a mask");
  Raster selected(blend.target.width, blend.target.height);
  selected.paint([&, &mask = *blend.mask](Index x, Index y, Index) {
    const Point m{x - blend.at[0], y - blend.at[1]};
    return mask.contains(m.x, m.y) && !is_erased(blend.source, on_source(blend, {x, y}))
               ? mask(m.x, m.y)
               : 0;
  });
  return {blend.target, selected,
          [blend](Point p, Point q, Index c) { return guidance(blend, p, q, c); }};
}

Raster solve_exactly(const Equations& equations) {
  Raster unrounded = equations.target;
  unrounded.bits = 64;
  const System system = assemble(equations);
  return paste(system, factorise_and_solve(system), unrounded);
}

Raster solve_directly(const Blend& blend) {
  const System system = assemble(blend);
  return paste(system, factorise_and_solve(system), blend.target);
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
