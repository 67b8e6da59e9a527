#include <algorithms/flip/checkpoint.hpp>

#include <weft/sdk/checkpoint.hpp>

#include <algorithm>

namespace weft::flip {
namespace {

constexpr int state_version = 1;

/// Lengths are in cells. c_ab is the derivative of velocity component a along b.
constexpr std::array<const char*, affine_channels> channel_names{
    "x",    "y",    "z",    "vx",   "vy",   "vz",   "c_xx", "c_xy",
    "c_xz", "c_yx", "c_yy", "c_yz", "c_zx", "c_zy", "c_zz"};

Options keys_of(const SceneOptions& scene) { return Schema<SceneOptions>().read(scene); }

/// Tables in a file may have their keys in any order, and leave out what is absent.
bool is_same(const Value& now, const Value& stored) {
  if (now.type() != stored.type()) return false;
  if (const auto* list = now.get_if<Value::List>())
    return std::ranges::equal(*list, stored.get<Value::List>(), is_same);
  if (now.type() != ValueType::table) return now == stored;
  return std::ranges::all_of(now.get<Options>(), [&](const auto& item) {
    const auto other =
        std::ranges::find(stored.get<Options>(), item.first, &Options::value_type::first);
    return is_same(item.second, other != stored.get<Options>().end() ? other->second : Value());
  });
}

}  // namespace

Data to_checkpoint(const Scene& scene, const Clock& clock, std::span<const float> channels,
                   Interval own, Index total) {
  Data data{.attributes = {{"state-version", state_version},
                           {"scene", keys_of(scene.options)},
                           {"frame", clock.frame},
                           {"elapsed", clock.elapsed},
                           {"last-step", clock.last_step}}};
  for (int c = 0; c < scene.channels(); ++c) {
    data.arrays.emplace_back(
        channel_names[c],
        Tensor(channels.data() + c * own.size(), {own.size()}).as_part(0, own.begin, total));
  }
  return data;
}

Clock clock_in(const Data& checkpoint, const Scene& scene) {
  check_state_version(checkpoint, state_version);
  const Value stored = stored_item<Options>(checkpoint, "scene");
  for (const auto& item : keys_of(scene.options)) {
    if (!is_same(Options{item}, stored)) {
      throw InputError(concat("the checkpoint is from another scene: '", item.first,
                              "' differs; change it back, or bake again without --resume"));
    }
  }
  const Clock clock{stored_item<Index>(checkpoint, "frame"),
                    stored_item<double>(checkpoint, "elapsed"),
                    stored_item<double>(checkpoint, "last-step")};
  const double frame_time = 1 / scene.options.fps;
  if (clock.frame < 0 || clock.elapsed < 0 || clock.elapsed >= frame_time || clock.last_step < 0 ||
      clock.last_step > 2 * frame_time) {
    refuse_checkpoint("frame");
  }
  return clock;
}

std::vector<std::span<const float>> particles_in(const Data& checkpoint, const Scene& scene,
                                                 Interval planes) {
  std::vector<std::span<const float>> channels;
  for (int c = 0; c < scene.channels(); ++c) {
    const Tensor array = checkpoint.array(channel_names[c]);
    if (array.ndim() != 1 || !array.holds<float>() || !array.is_dense() ||
        array.size() != checkpoint.array("x").size()) {
      refuse_checkpoint(channel_names[c]);
    }
    channels.emplace_back(array.data<float>(), array.size());
  }
  // They are sorted by plane, so a rank reads only its own.
  const std::span<const float> zs = channels[2];
  const auto count_before = [&](Index plane) {
    if (plane >= scene.options.resolution[2]) return std::ssize(zs);
    return plane == 0 ? 0 : std::ranges::partition_point(zs, [&](float z) {
                              return z < static_cast<float>(plane);
                            }) - zs.begin();
  };
  const Interval own{count_before(planes.begin), count_before(planes.end)};
  for (std::span<const float>& channel : channels) channel = channel.subspan(own.begin, own.size());

  for (int a = 0; a < 3; ++a) {
    const Interval allowed =
        Interval{1, scene.options.resolution[a] - 1} & (a == 2 ? planes : Interval{0, 1 << 30});
    const auto is_allowed = [&](float value) {
      return value >= static_cast<float>(allowed.begin) && value < static_cast<float>(allowed.end);
    };
    if (!std::ranges::all_of(channels[a], is_allowed)) refuse_checkpoint(channel_names[a]);
  }
  return channels;
}

}  // namespace weft::flip
