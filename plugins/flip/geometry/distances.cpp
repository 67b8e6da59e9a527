#include <flip/geometry/distances.hpp>

#include <flip/geometry/tree.hpp>

#include <algorithm>

namespace weft::flip {
namespace {

constexpr float spacing = Shape::node_spacing;

/// Distances are exact up to the first, and none is more than the second.
constexpr float exact_band = 1.5F, widest_band = 6;

/// The surface, in pieces that each grow by so much on both sides.
struct Shell {
  std::vector<Triangle> pieces;
  std::vector<float> pads;
};

/// Into pieces that are small enough to have one thickness. Leaves out those that are far away.
void cut_up(const Triangle& triangle, const Box& box, std::vector<Triangle>& pieces) {
  if ((triangle.bounds() & box).is_empty()) return;
  const int longest =
      std::ranges::max({0, 1, 2}, {}, [&](int c) { return length(triangle.edge(c)); });
  if (length(triangle.edge(longest)) < 4) {
    pieces.push_back(triangle);
    return;
  }
  for (const int moved : {longest, (longest + 1) % 3}) {
    Triangle half = triangle;
    half.corners[moved] = triangle.corners[longest] + triangle.edge(longest) * 0.5F;
    cut_up(half, box, pieces);
  }
}

/// A solid's thickness is how far a piece's normal runs before it meets another. Looking both ways
/// also closes gaps that are too narrow for the grid.
void find_pads(Shell& shell, const TriangleTree& tree, Index solid_pieces, Thickening thickening) {
  for (Index i = 0; const Triangle& piece : shell.pieces) {
    const Vec3 normal = normalised(piece.normal(), {});
    const float wanted = thickening == Thickening::for_any_turn
                             ? turning_thickness
                             : magnitude(normal.x) + magnitude(normal.y) + magnitude(normal.z);
    float thickness = i < solid_pieces ? wanted : 0;
    // A sliver's middle is as good as on its neighbours, which have the pad that it needs.
    const float width = length(piece.normal()) / length(piece.bounds().size());
    if (thickness > 0 && width > 1e-3F) {
      tree.for_each_met({piece.middle(), normal, -wanted, wanted}, [&](Index other, float t) {
        if (other != i) thickness = lesser(thickness, magnitude(t));
      });
    }
    shell.pads[i++] = (wanted - thickness) / 2;
  }
}

/// Where lines of nodes along x pass through the surface, by line and then by x.
std::vector<std::pair<Index, float>> crossings_of(std::span<const Triangle> surface,
                                                  const Shape& grid) {
  // The lines are a little off the nodes, so that none runs through an edge of a tidy model.
  constexpr std::array<double, 3> nudge{0, 1.3917e-5, 0.7253e-5};
  std::vector<std::pair<Index, float>> crossings;
  for (const Triangle& triangle : surface) {
    const Box box = triangle.bounds() & grid.box;
    const auto lines_along = [&](int a) {
      const auto node = [&](float at) {
        return static_cast<Index>((at - grid.box.least[a]) / spacing);
      };
      return Interval{node(box.least[a]), node(box.most[a]) + 1};
    };
    const Interval ys = lines_along(1);
    const Interval zs = lines_along(2);
    for (Index z = zs.begin; z < zs.end; ++z) {
      for (Index y = ys.begin; y < ys.end; ++y) {
        const auto offset = [&](int c, int a) {
          return triangle.corners[c % 3][a] -
                 (grid.box.least[a] + nudge[a] + static_cast<double>(a == 1 ? y : z) * spacing);
        };
        // The neighbour gets exactly the opposite for a shared edge.
        const auto share = [&](int c) {
          return offset(c + 1, 1) * offset(c + 2, 2) - offset(c + 1, 2) * offset(c + 2, 1);
        };
        const std::array shares{share(0), share(1), share(2)};
        if (std::ranges::min(shares) <= 0 && std::ranges::max(shares) >= 0) continue;
        double x = 0;
        for (int c = 0; c < 3; ++c) x += shares[c] * triangle.corners[c].x;
        crossings.emplace_back(z * grid.nodes[1] + y, x / (shares[0] + shares[1] + shares[2]));
      }
    }
  }
  std::sort(crossings.begin(), crossings.end());
  return crossings;
}

/// Between the first crossing of a line and the second, the third and the fourth, and so on.
void mark_inside(std::span<const Triangle> surface, const Shape& grid, std::vector<float>& signs) {
  const auto crossings = crossings_of(surface, grid);
  const auto node_after = [&](float x) {
    return static_cast<Index>(
        clamped(std::ceil((x - grid.box.least.x) / spacing), 0, static_cast<float>(grid.nodes[0])));
  };
  for (std::size_t i = 0; i + 1 < crossings.size(); ++i) {
    if (crossings[i].first != crossings[i + 1].first) continue;
    const auto line = signs.begin() + crossings[i].first * grid.nodes[0];
    std::fill(line + node_after(crossings[i].second), line + node_after(crossings[i + 1].second),
              -1);
    ++i;
  }
}

/// To the shell with its pads, from outside or from inside, and at most `limit`.
float distance_to(const Shell& shell, const TriangleTree& tree, float thickest, Vec3 point,
                  float sign, float limit) {
  float best = limit;
  float reach = limit + thickest;
  tree.for_each_near(point, reach, [&](Index i, float distance) {
    best = lesser(best, distance - sign * shell.pads[i]);
    reach = best + (sign > 0 ? thickest : 0);
  });
  return best;
}

}  // namespace

Shape grid_over(const Box& box) {
  Shape grid;
  for (int a = 0; a < 3; ++a) {
    grid.box.least[a] = std::floor(box.least[a]);
    grid.box.most[a] = std::floor(box.most[a]) + 1;
    grid.nodes[a] = static_cast<int>(grid.box.size()[a] / spacing) + 1;
  }
  return grid;
}

std::vector<float> signed_distances(const Parts& parts, const Shape& grid, Thickening thickening) {
  std::vector<float> values(grid.node_count(), 1);
  Shell shell;
  for (const std::vector<Triangle>& solid : parts.solids) {
    mark_inside(solid, grid, values);
    for (const Triangle& triangle : solid) cut_up(triangle, grid.box.grown(2), shell.pieces);
  }
  const Index solid_pieces = std::ssize(shell.pieces);
  shell.pieces.insert(shell.pieces.end(), parts.sheets.begin(), parts.sheets.end());
  shell.pads.resize(shell.pieces.size());
  const TriangleTree tree(shell.pieces);
  if (thickening != Thickening::none) find_pads(shell, tree, solid_pieces, thickening);
  const float thickest = shell.pads.empty() ? 0 : std::ranges::max(shell.pads);

  // A node is at most a spacing nearer than the one before, so most need no search.
  const auto [nx, ny, nz] = grid.nodes;
  float least = 0;
  for (Index i = 0; float& value : values) {
    const Index line = i / nx;
    const Index plane = line / ny;
    const Vec3 node{static_cast<float>(i % nx), static_cast<float>(line % ny),
                    static_cast<float>(plane)};
    least -= spacing;
    if (i++ % nx == 0 || least < exact_band)
      least =
          distance_to(shell, tree, thickest, grid.box.least + node * spacing, value, widest_band);
    value *= least;
  }
  return values;
}

}  // namespace weft::flip
