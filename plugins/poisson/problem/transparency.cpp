#include <poisson/problem/transparency.hpp>

#include <weft/sdk/ranks/collectives.hpp>

#include <algorithm>

namespace weft::poisson {
namespace {

/// Calls visit(x, y) on each transparent pixel of the picture that lies in `part` of the canvas.
template <class Visit>
void for_each_transparent(const Picture& picture, const Rectangle& part, const Visit& visit) {
  if (!picture.has_alpha()) return;
  const Tensor& image = picture.image;
  const Rectangle own = part & picture.place;
  visit_pixel_type(image, [&]<class T>(T) {
    const T* alphas = image.data<T>() + picture.colours() * image.stride(2);
    const Index step = image.stride(1);
    for (Index y = own.y.begin; y < own.y.end; ++y) {
      const T* row = alphas + (y - picture.place.y.begin) * image.stride(0);
      for (Index x = own.x.begin; x < own.x.end; ++x) {
        if (row[(x - picture.place.x.begin) * step] <= 0) visit(x, y);
      }
    }
  });
}

/// Collects the unknowns that are connected to `start`. Returns whether one touches a known pixel.
bool flood_fill(const PixelRoles& pixels, Index start, std::vector<bool>& is_seen,
                std::vector<Index>& members) {
  bool touches_known = false;
  const auto reach = [&](Index pixel) {
    touches_known |= pixels.roles[pixel] == PixelRoles::known;
    if (pixels.roles[pixel] != PixelRoles::unknown || is_seen[pixel]) return;
    is_seen[pixel] = true;
    members.push_back(pixel);
  };
  members.clear();
  reach(start);
  for (std::size_t next = 0; next < members.size();) {
    const Index pixel = members[next++];
    const Index x = pixel % pixels.width;
    if (x > 0) reach(pixel - 1);
    if (x + 1 < pixels.width) reach(pixel + 1);
    if (pixel >= pixels.width) reach(pixel - pixels.width);
    if (pixel + pixels.width < std::ssize(pixels.roles)) reach(pixel + pixels.width);
  }
  return touches_known;
}

}  // namespace

bool has_transparent_pixels(const Picture& picture, const Rectangle& part) {
  bool found = false;
  for_each_transparent(picture, part, [&](Index, Index) { found = true; });
  return found;
}

PixelRoles roles_from(const Picture& mask, const PixelFilter& selection, const Rectangle& window,
                      Index width, Index height) {
  PixelRoles pixels{width, height, std::vector<std::uint8_t>(width * height, PixelRoles::known)};
  const Rectangle part = window & Rectangle{{0, width}, {0, height}};
  const Tensor rows = mask.rows(part.y);
  std::vector<std::byte> packed(rows.shape(0) * rows.row_bytes());
  pack(rows, packed.data());
  Picture on_host = mask;
  on_host.loaded = {view_like(rows, packed.data()), nullptr};
  on_host.visit([&](const auto& samples) {
    for (Index y = part.y.begin; y < part.y.end; ++y) {
      for (Index x = part.x.begin; x < part.x.end; ++x) {
        if (selection.passes(samples, x, y)) pixels.roles[y * width + x] = PixelRoles::unknown;
      }
    }
  });
  return pixels;
}

Index PixelRoles::exclude_transparent(const Picture& picture, Role role) {
  Index dropped = 0;
  for_each_transparent(picture, {{0, width}, {0, height}}, [&](Index x, Index y) {
    dropped += std::exchange(roles[y * width + x], role) == unknown ? 1 : 0;
  });
  return dropped;
}

Islands Islands::whole_box(Index width, Index height) {
  Islands islands{{}, {width * height}};
  for (Index y = 0; y < height; ++y) islands.runs.push_back({{0, width}, y, 0, y == 0});
  return islands;
}

Islands Islands::find(const PixelRoles& pixels) {
  Islands islands;
  std::vector<bool> is_seen(pixels.roles.size());
  std::vector<Index> members;
  for (Index start = 0; start < std::ssize(pixels.roles); ++start) {
    if (pixels.roles[start] != PixelRoles::unknown || is_seen[start]) continue;
    if (flood_fill(pixels, start, is_seen, members)) continue;
    for (const Index pixel : members) {
      const Index x = pixel % pixels.width;
      if (x > 0 && pixels.roles[pixel - 1] == PixelRoles::unknown) continue;
      Index length = 1;
      while (x + length < pixels.width && pixels.roles[pixel + length] == PixelRoles::unknown) {
        ++length;
      }
      islands.runs.push_back(
          {{x, x + length}, pixel / pixels.width, std::ssize(islands.areas), pixel == start});
    }
    islands.areas.push_back(std::ssize(members));
  }
  std::ranges::sort(islands.runs, {}, [](const Run& run) { return std::pair(run.y, run.x.begin); });
  return islands;
}

Interval Islands::runs_in(Interval rows) const {
  const auto first_from = [&](Index y) -> Index {
    return std::ranges::lower_bound(runs, y, {}, &Run::y) - runs.begin();
  };
  return {first_from(rows.begin), first_from(rows.end)};
}

// Runs are added in row order, so the means do not depend on the number of ranks.
std::vector<double> Islands::means(Communicator& ranks, const std::vector<double>& own_sums,
                                   Index channels) const {
  const std::vector<double> sums = concatenate(ranks, own_sums);
  std::vector<double> all(areas.size() * channels);
  for (Index i = 0; i < std::ssize(sums); ++i) {
    const Index island = runs[i / channels].island;
    all[island * channels + i % channels] += sums[i] / static_cast<double>(areas[island]);
  }
  return all;
}

}  // namespace weft::poisson
