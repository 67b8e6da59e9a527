// `_update`, which shows `weft check` the inside of one update on a rollout of its own making.
#include <ppo/files/policy_file.hpp>
#include <ppo/operations.hpp>
#include <ppo/trainer/learner.hpp>

namespace weft::ppo {
namespace {

class Update final : public Transform {
 public:
  struct Arguments : LearningOptions {
    Data input, output;

    static void describe(Schema<Arguments>& schema) {
      schema.input(
          "input", &Arguments::input, PortKind::arrays,
          "a rank's observations with the attributes of their Spaces, and its dense Transitions");
      schema.output("output", &Arguments::output, PortKind::arrays,
                    "advantages, targets, and the tensors of before/, gradient/ and after/");
      LearningOptions::declare(schema);
    }
  };

  Update(Arguments& arguments, Context& context, Engine& engine)
      : arguments_(arguments), ranks_(context.communicator()), engine_(engine) {}

  std::vector<Metric> apply() override {
    const Data& input = arguments_.input;
    const Spaces spaces =
        Spaces::of({.tensor = input.array("observations"), .attributes = input.attributes});
    const Recipe recipe(arguments_, spaces, ranks_.ranks());
    const Index size = input.array("rewards").size();
    Agent agent(engine_, {spaces, recipe.network, recipe.hidden, true}, size);
    const Architecture& architecture = agent.architecture();

    // Away from the start, where biases are zero and the policy hardly depends on anything.
    std::vector<float> parameters = architecture.initial_parameters(arguments_.seed);
    for (Index i = 0; i < architecture.parameter_count; ++i)
      parameters[i] += 0.04F * random_normal(arguments_.seed, i);
    agent.set_parameters(parameters);
    agent.set_scaling(Normalizer(spaces).scaling(spaces));

    Rollout rollout(engine_, spaces, size / recipe.steps, recipe.steps);
    load(rollout, recipe.steps);
    rollout.estimate_advantages(static_cast<float>(recipe.gamma),
                                static_cast<float>(arguments_.lambda), 1);
    Learner learner(agent, recipe, ranks_, size);
    learner.update(rollout, ceil_div(recipe.steps * recipe.environments, recipe.batch_size), 1);

    results_.clear();
    arguments_.output = {};
    show("before/", architecture, parameters);
    show("gradient/", architecture, engine_.get(learner.gradient(), architecture.parameter_count));
    show("after/", architecture, engine_.get(agent.parameters()));
    for (const auto& [name, values] :
         {std::pair{"advantages", rollout.kept().advantages}, {"targets", rollout.kept().targets}})
      arguments_.output.arrays.emplace_back(
          name,
          Tensor(results_.back().storage.emplace_back(engine_.get(values, size)).data(), {size}));
    return learner.readings(rollout);
  }

 private:
  void load(Rollout& rollout, Index steps) {
    const Transitions& kept = rollout.kept();
    const std::vector<std::pair<const char*, void*>> places{
        {"observations", rollout.observations()},
        {"actions", kept.actions},
        {"log-probabilities", kept.log_probabilities},
        {"values", kept.values},
        {"rewards", kept.rewards},
        {"endings", kept.endings},
        {"final-values", kept.final_values}};
    for (const auto& [name, place] : places) {
      const Tensor array = arguments_.input.array(name);
      engine_.upload(place, array.bytes(), array.shape(0) * array.row_bytes());
    }
    rollout.clear(steps);
  }

  void show(const std::string& prefix, const Architecture& architecture,
            const std::vector<float>& values) {
    const Weights& weights = results_.emplace_back(
        to_weights(architecture, values, Scaling::none(architecture.spaces), true));
    for (const auto& [name, tensor] : weights.data.arrays)
      arguments_.output.arrays.emplace_back(prefix + name, tensor);
  }

  Arguments& arguments_;
  Communicator& ranks_;
  Engine& engine_;
  std::list<Weights> results_;
};

}  // namespace

void add_update(Operations<Engine> operations) {
  operations.add<Update>("_update", "One update of PPO, for `weft check`");
}

}  // namespace weft::ppo
