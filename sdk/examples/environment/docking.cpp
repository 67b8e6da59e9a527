// A new environment:  weft ppo --environment docking -o out --plugin libbackend_docking.so
//
// A craft drifts in a plane, and must come to rest at the origin by its two thrusters.
#include <weft/sdk/environment.hpp>
#include <weft/sdk/plugin.hpp>
#include <weft/sdk/random.hpp>

#include <cmath>
#include <vector>

using namespace weft;

class Docking final : public Environment {
 public:
  struct Arguments : EnvironmentArguments {
    Index time_limit = 100;

    // A trainer passes it on from --environment-options time-limit=50.
    static void describe(Schema<Arguments>& schema) {
      EnvironmentArguments::describe(schema);
      schema.option("time-limit", &Arguments::time_limit, "steps in an episode").range(1);
    }
  };

  Docking(Arguments& arguments, Context& context)
      : Environment(arguments, context), arguments_(arguments) {}

 private:
  /// All of it is observed.
  struct Craft {
    float x, y, vx, vy;
  };

  // For discrete actions, give .choices in place of the bounds.
  Spaces spaces() override { return {.observation = {4}, .low = {-1, -1}, .high = {1, 1}}; }

  void reset(const Batch& batch) override {
    ages_.resize(batch.count);
    for (Index i = 0; i < batch.count; ++i) begin_episode(batch, i);
  }

  void advance(const Batch& batch) override {
    constexpr float dt = 0.1F;
    for (Index i = 0; i < batch.count; ++i) {
      Craft& craft = static_cast<Craft*>(batch.observations)[i];
      const float* thrust = static_cast<const float*>(batch.actions) + 2 * i;
      craft.x += dt * (craft.vx += dt * thrust[0]);
      craft.y += dt * (craft.vy += dt * thrust[1]);

      const float distance = std::hypot(craft.x, craft.y);
      const bool has_docked = distance < 0.1F && std::hypot(craft.vx, craft.vy) < 0.2F;
      const bool is_late = ++ages_[i] == arguments_.time_limit;
      batch.rewards[i] = has_docked ? 10 : -dt * distance;
      batch.terminated[i] = has_docked ? 1 : 0;
      batch.truncated[i] = is_late ? 1 : 0;
      if (!has_docked && !is_late) continue;
      static_cast<Craft*>(batch.final_observations)[i] = craft;
      begin_episode(batch, i);
    }
  }

  // By the index among all ranks' environments, so that any number of ranks sees the same episodes.
  void begin_episode(const Batch& batch, Index i) {
    const std::uint64_t own = random_bits(seed(), first() + i);
    const auto draw = [&](int axis) { return 2 * random_unit(own, 2 * steps() + axis) - 1; };
    static_cast<Craft*>(batch.observations)[i] = {draw(0), draw(1), 0, 0};
    ages_[i] = 0;
  }

  Arguments& arguments_;
  std::vector<Index> ages_;
};

void weft::define_plugin(Plugin& plugin) {
  plugin.name = "docking";
  plugin.summary = "an example of a new environment";
  plugin.add<Docking>("docking", "An environment: brings a craft to rest at its dock");
}
