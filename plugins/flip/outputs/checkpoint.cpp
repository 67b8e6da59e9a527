#include <flip/outputs/checkpoint.hpp>

#include <weft/sdk/checkpoint.hpp>
#include <weft/sdk/random.hpp>

#include <flip/particles/global_range.hpp>

#include <algorithm>
#include <bit>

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

/// A hash of the scene's meshes, or "" if it has none. The options name only the meshes' files.
///
/// Checkpoints store this hash, so it must never change. It covers the bits of every triangle after
/// Body::place_mesh() has scaled, rotated and moved it. So the arithmetic there, and the order of
/// the bodies and of their triangles, are part of the format. tests/data/flip/mesh_obstacle has a
/// checkpoint that is refused if the arithmetic changes. Release 1.0 placed every mesh in single
/// precision, and `as_rounded` gives its hash.
std::string mesh_digest(const Scene& scene, bool as_rounded = false) {
  std::uint64_t digest = 0;
  for (const Body& body : scene.bodies()) {
    const bool is_rounded = as_rounded && !body.rounded_triangles.empty();
    for (const Triangle& triangle : is_rounded ? body.rounded_triangles : body.triangles) {
      for (const std::uint32_t bits : std::bit_cast<std::array<std::uint32_t, 9>>(triangle))
        digest = random_bits(digest, bits);
    }
  }
  return digest == 0 ? "" : concat(std::hex, digest);
}

bool is_same(const OptionInfo& option, const Value& now, const Value& stored);

/// The first option that differs from the stored one, or null. A stored table may have its keys in
/// any order. A missing key has its default, so adding a key to scenes keeps old checkpoints valid.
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
  if (!option.read_into.empty()) return true;  // A mesh may have moved. Its digest is compared.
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

void add_channels(const Context& context, Names names, const Particles& particles,
                  Checkpoint& checkpoint) {
  const auto [own, total] = GlobalRange(particles.ranks(), particles.own().size());
  for (Index c = 0; c < particles.channel_count(); ++c) {
    const DeviceTensor channel = allocate_output(context, dtype_of<float>(), {own.size()});
    particles.download(c, channel.view.data<float>());
    checkpoint.data.arrays.emplace_back(names[c], channel.view.as_part(0, own.begin, total));
    checkpoint.memory.push_back(channel);
  }
}

ChannelViews channels_in(const Data& checkpoint, Names names, const Scene& scene, Interval planes) {
  ChannelViews channels;
  for (const char* name : names) {
    channels.push_back(stored_floats(checkpoint, name));
    if (!checkpoint.array(name) || channels.back().size() != channels[0].size())
      refuse_checkpoint(name);
  }
  // The particles are sorted by plane, so a rank reads only its own.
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

Checkpoint save_checkpoint(const Context& context, const Scene& scene, const Clock& clock,
                           const State& state) {
  Checkpoint checkpoint;
  checkpoint.data.attributes = {
      {state_version_key, state_version}, {"scene", Schema<SceneOptions>().read(scene.options)},
      {"meshes", mesh_digest(scene)},     {"frame", clock.frame},
      {"elapsed", clock.elapsed},         {"last-step", clock.last_step}};
  add_channels(context, channel_names, state.particles, checkpoint);
  if (state.diffuse) add_channels(context, diffuse_names, *state.diffuse, checkpoint);
  return checkpoint;
}

Clock clock_in(const Data& checkpoint, const Scene& scene) {
  check_state_version(checkpoint, state_version);
  const Schema<SceneOptions> schema;
  if (const OptionInfo* key = first_change(schema.options(), schema.read(scene.options),
                                           stored_item<Options>(checkpoint, "scene")))
    refuse_change(concat('\'', key->name, '\''));
  if (const std::string digest = mesh_digest(scene); !digest.empty()) {
    const std::string stored = stored_item<std::string>(checkpoint, "meshes");
    if (stored != digest && stored != mesh_digest(scene, true))
      refuse_change("what a mesh's file holds");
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

ParticleSets particles_in(const Data& checkpoint, const Scene& scene, Interval planes) {
  return {channels_in(checkpoint, Names(channel_names).first(scene.channels()), scene, planes),
          scene.options.whitewater ? channels_in(checkpoint, diffuse_names, scene, planes)
                                   : ChannelViews()};
}

}  // namespace weft::flip
