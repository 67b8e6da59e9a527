// The internal operation `_update`. It runs one update on a rollout that `weft check` supplies, and
// outputs the advantages, the gradient and the parameters.
#include <weft/sdk/random.hpp>

#include <ppo/files/policy_file.hpp>
#include <ppo/operations/add.hpp>
#include <ppo/trainer/learner.hpp>
#include <ppo/trainer/normalizer.hpp>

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

  Update(Arguments& arguments, Context& context, Kernels& kernels)
      : arguments_(arguments), ranks_(context.communicator()), kernels_(kernels) {}

  std::vector<Metric> apply() override {
    const Data& input = arguments_.input;
    const Spaces spaces =
        Spaces::of({.tensor = input.array("observations"), .attributes = input.attributes});
    const Hyperparameters chosen(arguments_, spaces, 1, ranks_.ranks());
    const Index size = input.array("rewards").size();
    Arena& arena = kernels_.arena();
    Agent agent(arena, kernels_, {spaces, chosen.network, chosen.hidden, true}, size);
    agent.initialize();
    const Architecture& architecture = agent.architecture();

    // Without noise the biases would be zero, and the policy would hardly depend on its input.
    std::vector<float> parameters = architecture.initial_parameters(arguments_.seed);
    for (Index i = 0; i < architecture.parameter_count; ++i)
      parameters[i] += 0.04F * random_normal(arguments_.seed, i);
    agent.set_parameters(parameters);
    agent.set_scaling(Normalizer(spaces).scaling(spaces));

    Rollout rollout(arena, kernels_, spaces, size / chosen.rollout_steps, chosen.rollout_steps);
    load(rollout, layout_of(spaces), chosen.rollout_steps);
    rollout.estimate_advantages(static_cast<float>(chosen.gamma),
                                static_cast<float>(arguments_.lambda), 1);
    Learner learner(arena, agent, chosen, ranks_, size);
    learner.initialize();
    learner.update(rollout, ceil_div(chosen.rollout_steps * chosen.environments, chosen.batch_size),
                   1);

    results_.clear();
    arguments_.output = {};
    output_tensors("before/", architecture, parameters);
    output_tensors("gradient/", architecture,
                   kernels_.get(learner.gradient(), architecture.parameter_count));
    output_tensors("after/", architecture, kernels_.get(agent.parameters()));
    for (const auto& [name, values] : {std::pair{"advantages", rollout.transitions().advantages},
                                       {"targets", rollout.transitions().targets}})
      arguments_.output.arrays.emplace_back(
          name,
          Tensor(results_.back().storage.emplace_back(kernels_.get(values, size)).data(), {size}));
    return learner.metrics(rollout);
  }

 private:
  void load(Rollout& rollout, const ObservationLayout& layout, Index steps) {
    const Transitions& transitions = rollout.transitions();
    const std::vector<std::pair<const char*, void*>> destinations{
        {"masks", transitions.masks},
        {"actions", transitions.actions},
        {"log-probabilities", transitions.log_probabilities},
        {"values", transitions.values},
        {"rewards", transitions.rewards},
        {"endings", transitions.ends},
        {"final-values", transitions.final_values}};
    for (const auto& [name, destination] : destinations) {
      const Tensor array = arguments_.input.array(name);
      if (array) kernels_.upload(destination, array.bytes(), array.shape(0) * array.row_bytes());
    }
    const Index size = arguments_.input.array("rewards").size();
    std::vector<std::byte> rows(size * layout.bytes());
    for (const auto& [name, start] :
         {std::pair{"observations", Index{0}}, {"numbers", layout.features_start()}}) {
      const Tensor array = arguments_.input.array(name);
      for (Index i = 0; i < size && array; ++i)
        pack(array.rows(i, 1), &rows[i * layout.bytes() + start]);
    }
    kernels_.upload(rollout.observations(), rows.data(), std::ssize(rows));
    rollout.set_length(steps);
  }

  void output_tensors(const std::string& prefix, const Architecture& architecture,
                      const std::vector<float>& values) {
    const OwnedData& weights = results_.emplace_back(
        to_tensors(architecture, values, Scaling::identity(architecture.spaces), true));
    for (const auto& [name, tensor] : weights.data.arrays)
      arguments_.output.arrays.emplace_back(prefix + name, tensor);
  }

  Arguments& arguments_;
  Communicator& ranks_;
  Kernels& kernels_;
  std::list<OwnedData> results_;
};

}  // namespace

void add_update(const Operations<Kernels>& operations) {
  operations.add<Update>("_update", "One update of PPO, for `weft check`");
}

}  // namespace weft::ppo
