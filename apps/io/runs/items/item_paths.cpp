#include "runs/items/item_paths.hpp"

#include <algorithm>

namespace weft::io {
namespace {

/// An item's use of a file or a folder. Two paths may have one hash.
struct HashedUse {
  std::uint32_t hash, item;

  auto operator<=>(const HashedUse&) const = default;
};

}  // namespace

// Each item is checked by itself. Two items can only collide if one writes a path that the other
// uses, or a folder that holds one. The hashes find those pairs, which are then checked together.
void require_separate_paths(
    const PathUses& shared, Index count, const std::function<std::vector<Step>(Index)>& steps_for,
    const std::function<void(const std::vector<Step>&, const PathUses&)>& check_more) {
  std::vector<HashedUse> written;
  std::vector<HashedUse> used;
  for (std::uint32_t item = 0; item < count; ++item) {
    check_stop();
    const std::vector<Step> steps = steps_for(item);
    PathUses uses = shared;
    uses.add_steps(steps);
    uses.require_no_collision();
    if (check_more) check_more(steps, uses);
    const auto first = std::ssize(used);
    uses.for_each_place([&](std::string_view real, bool is_written) {
      const auto use_of = [&](std::string_view path) {
        return HashedUse{static_cast<std::uint32_t>(std::hash<std::string_view>()(path)), item};
      };
      if (is_written) written.push_back(use_of(real));
      for (; real.find('/') != std::string::npos; real = real.substr(0, real.rfind('/')))
        used.push_back(use_of(real));
    });
    std::sort(used.begin() + first, used.end());
    used.erase(std::unique(used.begin() + first, used.end()), used.end());
  }

  std::ranges::sort(used);
  for (const HashedUse& writer : written) {
    for (const HashedUse& user :
         std::ranges::equal_range(used, writer.hash, {}, &HashedUse::hash)) {
      if (user.item == writer.item) continue;
      check_stop();
      PathUses pair = shared;
      pair.add_steps(steps_for(std::min(writer.item, user.item)));
      pair.add_steps(steps_for(std::max(writer.item, user.item)));
      pair.require_no_collision();
    }
  }
}

}  // namespace weft::io
