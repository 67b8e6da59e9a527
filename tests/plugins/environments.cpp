// Environments that put a trainer to the test.
#include <weft/sdk/environment.hpp>
#include <weft/sdk/plugin.hpp>
#include <weft/sdk/random.hpp>

#include <thread>

using namespace weft;

namespace {

/// An episode is one step in one of three rooms. Room 1 pays 1, and room 2 costs 1. In room 0,
/// action 0 takes 0.5, and action 1 leads to room 1 but is truncated. Only a trainer that values
/// the last observation of a truncated episode learns to take it.
class Rooms final : public Environment {
 public:
  struct Arguments : EnvironmentArguments {
    Index nan_after = 0;
    bool is_dark = false;
    double delay = 0, straggling = 1;

    static void describe(Schema<Arguments>& schema) {
      EnvironmentArguments::describe(schema);
      schema.option("nan-after", &Arguments::nan_after, "steps, after which the rewards are NaNs");
      schema.option("dark", &Arguments::is_dark, "the observations are NaNs");
      schema.option("delay", &Arguments::delay, "milliseconds that a step takes");
      schema.option("straggling", &Arguments::straggling, "times as long, in the first batch");
    }
  };

  Rooms(Arguments& arguments, Context& context)
      : Environment(arguments, context), arguments_(arguments) {}

 private:
  Spaces spaces() override { return {.observation = {1}, .choices = 2}; }

  // In units that a network cannot take as they are.
  static float label_of(Index room) { return 5000 + 100 * static_cast<float>(room); }

  void reset(const Batch& batch) override {
    for (Index i = 0; i < batch.count; ++i)
      static_cast<float*>(batch.observations)[i] =
          arguments_.is_dark ? std::nanf("")
                             : label_of(random_bits(random_bits(seed(), first() + i), steps()) % 3);
  }

  void advance(const Batch& batch) override {
    std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(
        arguments_.delay * (first() == 0 ? arguments_.straggling : 1)));
    for (Index i = 0; i < batch.count; ++i) {
      const float label = static_cast<float*>(batch.observations)[i];
      const bool moves_on =
          label == label_of(0) && static_cast<std::int32_t*>(batch.actions)[i] == 1;
      batch.rewards[i] = label == label_of(1) ? 1 : label == label_of(2) ? -1 : moves_on ? 0 : 0.5F;
      if (arguments_.nan_after > 0 && steps() > arguments_.nan_after)
        batch.rewards[i] = std::nanf("");
      batch.terminated[i] = moves_on ? 0 : 1;
      batch.truncated[i] = moves_on ? 1 : 0;
      static_cast<float*>(batch.final_observations)[i] = label_of(1);
    }
    reset(batch);
  }

  Arguments& arguments_;
};

}  // namespace

void weft::define_plugin(Plugin& plugin) {
  plugin.name = "environments";
  plugin.add<Rooms>("rooms", "An environment: three rooms");
}
