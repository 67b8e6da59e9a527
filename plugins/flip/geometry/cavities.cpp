#include <flip/geometry/cavities.hpp>

#include <flip/geometry/tree.hpp>

#include <algorithm>

namespace weft::flip {
namespace {

struct ClosedSurface {
  std::vector<Triangle>* faces;
  double volume;
  Box bounds;
  std::optional<TriangleTree> tree{};  // Built when it is first needed.
  ClosedSurface* cavity_of = nullptr;

  /// Tests sample points of `inner`: a ray from an inside point crosses this surface an odd number
  /// of times.
  bool encloses(const ClosedSurface& inner) {
    for (int a = 0; a < 3; ++a) {
      if (inner.bounds.min[a] < bounds.min[a] || inner.bounds.max[a] > bounds.max[a]) return false;
    }
    if (!tree) tree.emplace(*faces);
    // A ray that grazes an edge counts it twice, so a point that seems outside gets a second ray.
    const auto is_inside = [&](Vec3 point, Vec3 direction) {
      bool is_odd = false;
      tree->for_each_hit({point, direction, 0},
                         [&](Index /*place*/, float /*t*/) { is_odd = !is_odd; });
      return is_odd;
    };
    constexpr std::size_t samples = 32;
    for (std::size_t i = 0; i < inner.faces->size(); i += 1 + inner.faces->size() / samples) {
      const Vec3 point = (*inner.faces)[i].middle();
      if (!is_inside(point, {0.83F, 0.47F, 0.29F}) && !is_inside(point, {-0.31F, 0.79F, -0.53F}))
        return false;
    }
    return true;
  }
};

}  // namespace

void merge_cavities(std::vector<std::vector<Triangle>>& solids, std::span<const double> volumes) {
  const auto faces_inwards = [](double volume) { return volume < 0; };
  if (std::ranges::all_of(volumes, faces_inwards) || std::ranges::none_of(volumes, faces_inwards))
    return;
  std::vector<ClosedSurface> surfaces;
  surfaces.reserve(solids.size());
  for (std::size_t i = 0; i < solids.size(); ++i)
    surfaces.push_back({&solids[i], volumes[i], bounds_of(solids[i])});
  std::ranges::sort(surfaces, std::greater(),
                    [](const ClosedSurface& one) { return std::abs(one.volume); });

  // Only the smallest enclosing surface counts. A surface inside a cavity is a solid again.
  for (auto inner = surfaces.begin(); inner != surfaces.end(); ++inner) {
    const auto outer = std::find_if(std::make_reverse_iterator(inner), surfaces.rend(),
                                    [&](ClosedSurface& larger) { return larger.encloses(*inner); });
    if (outer != surfaces.rend() && outer->cavity_of == nullptr &&
        faces_inwards(outer->volume) != faces_inwards(inner->volume)) {
      inner->cavity_of = &*outer;
    }
  }
  for (const ClosedSurface& surface : surfaces) {
    if (surface.cavity_of == nullptr) continue;
    std::vector<Triangle>& whole = *surface.cavity_of->faces;
    whole.insert(whole.end(), surface.faces->begin(), surface.faces->end());
    surface.faces->clear();
  }
  std::erase_if(solids, [](const std::vector<Triangle>& faces) { return faces.empty(); });
}

}  // namespace weft::flip
