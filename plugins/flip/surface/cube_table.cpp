#include <flip/surface/cube_table.hpp>

#include <algorithm>
#include <bit>
#include <map>

namespace weft::flip {
namespace {

int edge_between(int a, int b) { return 3 * std::min(a, b) + std::countr_zero<unsigned>(a ^ b); }

/// The surface's outline on the cube's faces: it maps each crossed edge to the next one. Where a
/// face has two inside corners on a diagonal, each is cut off separately.
std::map<int, int> outline_of(int inside) {
  const auto is_inside = [&](int corner) { return (inside >> corner & 1) != 0; };
  std::map<int, int> next;
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    const int base = face % 2 << axis;
    const int u = 1 << (axis + 1) % 3;
    const int v = 1 << (axis + 2) % 3;
    std::array ring{base, base + u, base + u + v, base + v};
    if (face % 2 == 0) std::ranges::reverse(ring);  // Anticlockwise from outside the cube.
    for (int from = 0; from < 4; ++from) {
      if (is_inside(ring[from]) || !is_inside(ring[(from + 1) % 4])) continue;
      int last = from + 1;
      while (is_inside(ring[(last + 1) % 4])) ++last;
      next[edge_between(ring[from], ring[(from + 1) % 4])] =
          edge_between(ring[last % 4], ring[(last + 1) % 4]);
    }
  }
  return next;
}

bool share_face(int a, int b) {
  for (int axis = 0; axis < 3; ++axis) {
    if (axis != a % 3 && axis != b % 3 && ((a / 3 ^ b / 3) >> axis & 1) == 0) return true;
  }
  return false;
}

/// Triangulates a loop as a fan. The apex is chosen so that no diagonal lies in a face of the cube,
/// where it could coincide with a diagonal of the neighbouring cube.
void add_fan(std::vector<int> loop, CubeCase& cube) {
  const auto lies_in_face = [&](int edge) { return share_face(loop[0], edge); };
  for (std::size_t turn = 0;
       turn < loop.size() && std::any_of(loop.begin() + 2, loop.end() - 1, lies_in_face); ++turn) {
    std::ranges::rotate(loop, loop.begin() + 1);
  }
  for (std::size_t i = 2; i < loop.size(); ++i) {
    std::ranges::copy(std::array{loop[0], loop[i - 1], loop[i]},
                      &cube.edges.at(3 * cube.triangles++));
  }
}

std::vector<CubeCase> make_cube_cases() {
  std::vector<CubeCase> cases(256);
  for (int inside = 0; inside < 256; ++inside) {
    for (std::map<int, int> next = outline_of(inside); !next.empty();) {
      std::vector<int> loop;
      for (int edge = next.begin()->first; next.contains(edge); edge = next.extract(edge).mapped())
        loop.push_back(edge);
      add_fan(loop, cases[inside]);
    }
  }
  return cases;
}

}  // namespace

const std::vector<CubeCase>& cube_cases() {
  static const std::vector<CubeCase> cases = make_cube_cases();
  return cases;
}

}  // namespace weft::flip
