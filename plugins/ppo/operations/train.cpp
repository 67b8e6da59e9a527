// The operation `ppo`: its options, when it reports, when it stops, and its outputs.
#include <weft/stopwatch.hpp>

#include <ppo/operations/add.hpp>
#include <ppo/operations/evaluation.hpp>
#include <ppo/trainer/trainer.hpp>

namespace weft::ppo {
namespace {

class Ppo final : public Solver {
 public:
  struct Arguments : EnvironmentOptions, LearningOptions {
    Data policy, best_policy, curve, checkpoint, resume_from;
    Index total_steps = 15'000'000, evaluate_every = 0, evaluation_episodes = 20;
    std::optional<double> target_return;
    double preempt = 0.6;
    bool normalize = true;

    static void describe(Schema<Arguments>& schema) {
      schema.output("policy", &Arguments::policy, PortKind::weights, "the network that acts")
          .series(Series::latest);
      schema
          .output("curve", &Arguments::curve, PortKind::curves,
                  "The mean return of the last 100 episodes")
          .series(Series::latest);
      schema
          .output("best-policy", &Arguments::best_policy, PortKind::weights,
                  "the policy with the best evaluation")
          .series(Series::latest);
      schema.checkpoint(&Arguments::checkpoint, &Arguments::resume_from);
      EnvironmentOptions::declare(schema).required();
      schema
          .option("total-steps", &Arguments::total_steps,
                  "the steps to train for, of all environments together")
          .range(1, 0x1p52)
          .free_to_change();
      schema
          .option("target-return", &Arguments::target_return,
                  "stop when the last 100 episodes have this mean")
          .free_to_change();
      schema
          .option("evaluate-every", &Arguments::evaluate_every,
                  "the steps between evaluations of the policy on separate episodes; 0 for none")
          .range(0, 0x1p52);
      schema
          .option("evaluation-episodes", &Arguments::evaluation_episodes,
                  "the episodes in an evaluation")
          .range(1, 10'000);
      LearningOptions::declare(schema);
      schema.option("normalize", &Arguments::normalize,
                    "scale observations and rewards by what has been seen");
      schema
          .option(
              "preempt", &Arguments::preempt,
              "the share of the ranks whose finishing cuts the others' rollouts short; 1 for never")
          .range(0.01, 1);
      schema.all_may_change_midway();  // history_in() refuses another environment or network.
      exempt_from_rounding(schema.laws);
      schema.laws.exempt(Law::resume, "a resumed run begins new episodes");
    }

    // No environment exists yet, so its spaces are guessed from the options. A step is run forward
    // once, and then forward and backward in each epoch.
    [[nodiscard]] double core_seconds() const {
      const auto observes = [options = spec().options](const char* what) {
        return std::ranges::count(options, concat("observation=", what)) > 0;
      };
      const bool is_atari = environment.starts_with("atari") || environment.starts_with("gym:ALE/");
      const bool has_pixels = observes("pixels") ||
                              (is_atari && !observes("ram") && !observes("state")) ||
                              network.value_or(Network::mlp) != Network::mlp;
      const Index side = screen_size == 42 ? 42 : 84;
      const Spaces spaces{has_pixels ? std::vector<Index>{4, side, side} : std::vector<Index>{8},
                          has_pixels, 3};
      const Network kind = network.value_or(default_network(spaces));
      const Architecture guess(spaces, kind, hidden.value_or(default_hidden(kind)), true);
      const auto* taken = find_item<Index>(resume_from.attributes, "steps");
      const Index steps =
          total_steps - std::clamp<Index>(taken != nullptr ? *taken : 0, 0, total_steps);
      return seconds_per_multiply_add * guess.multiply_adds() * (1 + 3 * epochs.value_or(2)) *
             steps;
    }
  };

  Ppo(Arguments& arguments, Context& context, Kernels& kernels)
      : arguments_(arguments), context_(context), kernels_(kernels) {}

  void start() override {
    trainer_.reset();
    const TrainerConfig config = configuration();
    config.hyperparameters.report_to(context_);
    Trainer::reserve(context_, kernels_, config);
    auto trainer = std::make_unique<Trainer>(kernels_.arena(), context_, kernels_, config);
    trainer->start(arguments_.resume_from);
    evaluation_ =
        std::make_unique<Evaluation>(context_, config.environment, arguments_.evaluate_every,
                                     arguments_.evaluation_episodes, arguments_.seed);
    if (arguments_.resume_from) evaluation_->restore(arguments_.resume_from, trainer->policy());
    trainer_ = std::move(trainer);
    if (arguments_.target_return && converged()) {
      context_.note(concat("the target return of ", *arguments_.target_return,
                           " is already reached; raise --target-return to go on"));
    }
    steps_at_start_ = steps_at_report_ = history().steps;
    since_start_ = since_report_ = {};
    loss_metrics_.clear();
    for (const char* name : Learner::metric_names)
      loss_metrics_.push_back({name, std::numeric_limits<double>::quiet_NaN()});
  }

  // The first step only reports, so that there is a checkpoint before anything can go wrong.
  Progress step() override {
    const bool trains = history().reports > 0 && !is_done();
    const Index steps_before = history().steps;
    if (trains) explaining_divergence([&] { trainer_->iterate(); });
    const bool evaluates = trains && evaluation_->is_due(steps_before, history().steps, is_done());
    if (evaluates) explaining_divergence([&] { evaluation_->score(trainer_->policy()); });
    Progress progress{.done = is_done(),
                      .fraction = lesser(static_cast<double>(history().steps) /
                                             static_cast<double>(arguments_.total_steps),
                                         1.0),
                      .metrics = {}};
    if (history().reports == 0 || (trains && (progress.done || evaluates || is_report_due()))) {
      if (trains) explaining_divergence([&] { loss_metrics_ = trainer_->loss_metrics(); });
      trainer_->check_ranks_agree();
      progress.frame = history().reports;
      trainer_->history().add_report();
      steps_at_report_ = history().steps;
      since_report_ = {};
    }
    if (progress.done && arguments_.target_return && !converged())
      warn_of_missed_target(*arguments_.target_return);
    progress.metrics = metrics();
    return progress;
  }

  [[nodiscard]] bool converged() const override {
    return arguments_.target_return && history().returns.size() == History::window &&
           history().mean_return() >= *arguments_.target_return;
  }

  void publish() override {
    policy_ = {};  // The old copies are released before the new ones are made.
    checkpoint_ = {};
    explaining_divergence([&] {
      if (arguments_.policy.is_wanted) policy_ = trainer_->policy();
      if (arguments_.checkpoint.is_wanted) checkpoint_ = trainer_->checkpoint();
    });
    if (checkpoint_.data) evaluation_->save_in(checkpoint_);
    arguments_.policy = policy_.data;
    arguments_.best_policy = evaluation_->best_policy();
    arguments_.checkpoint = checkpoint_.data;
    const Index points = std::ssize(history().curve_steps);
    arguments_.curve.arrays = {{"steps", Tensor(history().curve_steps.data(), {points})},
                               {"mean return", Tensor(history().curve_returns.data(), {points})}};
  }

 private:
  [[nodiscard]] TrainerConfig configuration() const {
    // A batch of one environment tells the spaces, which the defaults depend on.
    EnvironmentSpec spec = arguments_.spec();
    spec.has_plain_spaces = spec.operation() == "gym" && arguments_.resume_from &&
                            has_plain_spaces(arguments_.resume_from);
    const EnvironmentInfo info = VectorEnvironment(context_, kernels_, spec, {0, 1}, 0).info();
    const Index planned_steps =
        planned_steps_in(arguments_.resume_from).value_or(arguments_.total_steps);
    const Hyperparameters chosen(arguments_, info.spaces, planned_steps,
                                 context_.communicator().ranks());
    return {.environment = spec,
            .environment_info = info,
            .hyperparameters = chosen,
            .architecture = Architecture(info.spaces, chosen.network, chosen.hidden, true),
            .total_steps = arguments_.total_steps,
            .planned_steps = planned_steps,
            .preempt = arguments_.preempt,
            .normalizes = arguments_.normalize};
  }

  [[nodiscard]] const History& history() const { return trainer_->history(); }
  [[nodiscard]] bool is_done() const {
    return history().steps >= arguments_.total_steps || converged();
  }

  template <class Work>
  void explaining_divergence(const Work& work) {
    const Index steps = history().steps;
    try {
      work();
    } catch (const Diverged& failure) {
      throw Error(concat("training stopped after ", steps, " steps: ", failure.what(),
                         "; the last good checkpoint is kept. Check the environment's numbers, or "
                         "lower --learning-rate"));
    }
  }

  /// A run reports about 200 times, and more often at its start. It also reports once a second,
  /// since a host can save and stop only at a report.
  [[nodiscard]] bool is_report_due() const {
    const Index steps = history().steps;
    return steps - steps_at_report_ >= lesser(steps / 16, arguments_.total_steps / 200) ||
           all_gather(context_.communicator(), since_report_.seconds())[0] >= 1;
  }

  void warn_of_missed_target(double target) const {
    const std::size_t count = history().returns.size();
    context_.warn(
        concat("the target return of ", target, " was not reached in ", history().steps, " steps: ",
               count == 0 ? "no episode has ended"
                          : concat("the mean of the last ", count, " is ", history().mean_return()),
               count < History::window ? ", and it takes 100" : "",
               "; raise --total-steps, and go on with --resume"));
  }

  [[nodiscard]] std::vector<Metric> metrics() const {
    std::vector<Metric> all{
        {"steps", static_cast<double>(history().steps)},
        {.name = "steps_per_second",
         .value = std::round(static_cast<double>(history().steps - steps_at_start_) /
                             since_start_.seconds()),
         .is_live = true},
        {.name = "mean_return", .value = history().mean_return(), .is_live = true},
        {"episodes", static_cast<double>(history().episodes)}};
    std::ranges::copy(evaluation_->metrics(), std::back_inserter(all));
    all.insert(all.end(), loss_metrics_.begin(), loss_metrics_.end());
    all.push_back({"memory", static_cast<double>(kernels_.arena().peak())});
    return all;
  }

  Arguments& arguments_;
  Context& context_;
  Kernels& kernels_;
  std::unique_ptr<Trainer> trainer_;
  std::unique_ptr<Evaluation> evaluation_;
  Index steps_at_start_ = 0, steps_at_report_ = 0;
  Stopwatch since_start_, since_report_;
  std::vector<Metric> loss_metrics_;
  OwnedData policy_, checkpoint_;
};

}  // namespace

Plugin::Entry& add_operations(const Operations<Kernels>& operations) {
  add_export(operations);
  add_play(operations);
  add_update(operations);
  return operations.add<Ppo>("ppo", "Trains a policy by reinforcement learning");
}

}  // namespace weft::ppo
