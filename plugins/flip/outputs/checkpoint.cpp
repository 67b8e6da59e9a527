#include <flip/outputs/checkpoint.hpp>

#include <weft/sdk/checkpoint.hpp>

#include <flip/particles/share.hpp>

#include <algorithm>

namespace weft::flip {
namespace {

constexpr int state_version = 1;

/// Lengths are in cells. c_ab is the derivative of velocity component a along b.
constexpr std::array<const char*, affine_channels> channel_names{
    "x",    "y",    "z",    "vx",   "vy",   "vz",   "c_xx", "c_xy",
    "c_xz", "c_yx", "c_yy", "c_yz", "c_zx", "c_zy", "c_zz"};

constexpr std::array<const char*, diffuse_channels> diffuse_names{
    "diffuse_x",  "diffuse_y",  "diffuse_z",        "diffuse_vx",
    "diffuse_vy", "diffuse_vz", "diffuse_lifetime", "diffuse_kind"};

using Names = std::span<const char* const>;

bool is_same(const OptionInfo& option, const Value& now, const Value& stored);

/// A table in a file may have its keys in any order. One that it lacks has its default, so a key
/// that is added to scenes leaves the earlier checkpoints good.
const OptionInfo* first_change(const std::vector<OptionInfo>& declared, const Options& now,
                               const Options& stored) {
  for (std::size_t i = 0; i < declared.size(); ++i) {
    const auto item = std::ranges::find(stored, declared[i].name, &Options::value_type::first);
    if (!is_same(declared[i], now[i].second,
                 item != stored.end() ? item->second : declared[i].default_value))
      return &declared[i];
  }
  return nullptr;
}

bool is_same(const OptionInfo& option, const Value& now, const Value& stored) {
  if (now.type() != stored.type()) return false;
  if (const auto* list = now.get_if<Value::List>()) {
    return std::ranges::equal(
        *list, stored.get<Value::List>(),
        [&](const Value& a, const Value& b) { return is_same(option, a, b); });
  }
  if (now.type() != ValueType::table) return now == stored;
  return first_change(option.fields, now.get<Options>(), stored.get<Options>()) == nullptr;
}

[[noreturn]] void refuse_change(const std::string& what) {
  throw InputError(concat("the checkpoint is from another scene: ", what,
                          " differs; change it back, or bake again without --resume"));
}

void add_channels(Names names, const Channels& channels, Communicator& ranks, Data& checkpoint) {
  if (channels.empty()) return;
  const auto [own, total] = Share(ranks, std::ssize(channels[0]));
  for (std::size_t c = 0; c < channels.size(); ++c) {
    checkpoint.arrays.emplace_back(
        names[c], Tensor(channels[c].data(), {own.size()}).as_part(0, own.begin, total));
  }
}

ChannelViews channels_in(const Data& checkpoint, Names names, const Scene& scene, Interval planes) {
  ChannelViews channels;
  for (const char* name : names) {
    channels.push_back(stored_floats(checkpoint, name));
    if (!checkpoint.array(name) || channels.back().size() != channels[0].size())
      refuse_checkpoint(name);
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
    if (!std::ranges::all_of(channels[a], is_allowed)) refuse_checkpoint(names[a]);
  }
  return channels;
}

}  // namespace

Data to_checkpoint(const Scene& scene, const Clock& clock, const State<Channels>& particles,
                   Communicator& ranks) {
  Data data{.attributes = {{state_version_key, state_version},
                           {"scene", Schema<SceneOptions>().read(scene.options)},
                           {"meshes", scene.mesh_digest()},
                           {"frame", clock.frame},
                           {"elapsed", clock.elapsed},
                           {"last-step", clock.last_step}}};
  add_channels(channel_names, particles.liquid, ranks, data);
  add_channels(diffuse_names, particles.diffuse, ranks, data);
  return data;
}

Clock clock_in(const Data& checkpoint, const Scene& scene) {
  check_state_version(checkpoint, state_version);
  const Schema<SceneOptions> schema;
  if (const OptionInfo* key = first_change(schema.options(), schema.read(scene.options),
                                           stored_item<Options>(checkpoint, "scene")))
    refuse_change(concat('\'', key->name, '\''));
  if (const std::string digest = scene.mesh_digest();
      !digest.empty() && digest != stored_item<std::string>(checkpoint, "meshes"))
    refuse_change("what a mesh's file holds");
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

State<ChannelViews> particles_in(const Data& checkpoint, const Scene& scene, Interval planes) {
  return {channels_in(checkpoint, Names(channel_names).first(scene.channels()), scene, planes),
          scene.options.whitewater ? channels_in(checkpoint, diffuse_names, scene, planes)
                                   : ChannelViews()};
}

}  // namespace weft::flip
