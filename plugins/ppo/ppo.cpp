// The solver as a host sees it: when it reports, when it stops, and what it gives.
#include <weft/stopwatch.hpp>

#include <ppo/operations.hpp>
#include <ppo/trainer/trainer.hpp>

namespace weft::ppo {
namespace {

class Ppo final : public Solver {
 public:
  struct Arguments : EnvironmentChoice, LearningOptions {
    Data policy, curve, checkpoint, resume_from;
    Index total_steps = 15'000'000;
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
      schema.output("checkpoint", &Arguments::checkpoint, PortKind::checkpoint, "the state");
      schema
          .input("resume-from", &Arguments::resume_from, PortKind::checkpoint,
                 "a state to go on from")
          .optional();
      EnvironmentChoice::declare(schema).required();
      schema.option("total-steps", &Arguments::total_steps, "of all environments together")
          .range(1, 0x1p52);
      schema.option("target-return", &Arguments::target_return,
                    "stop when the last 100 episodes have this mean");
      LearningOptions::declare(schema);
      schema.option("normalize", &Arguments::normalize,
                    "scale observations and rewards by what has been seen");
      schema
          .option(
              "preempt", &Arguments::preempt,
              "the share of the ranks whose finishing cuts the others' rollouts short; 1 for never")
          .range(0.01, 1);
    }
  };

  Ppo(Arguments& arguments, Context& context, Engine& engine)
      : arguments_(arguments), context_(context), engine_(engine) {}

  void start() override {
    trainer_.reset();
    const EnvironmentSpec environment{arguments_.environment, arguments_.passed_on(),
                                      arguments_.environment_backend};
    const Index ranks = context_.communicator().ranks();
    const Spaces spaces = Environments::spaces_of(context_, engine_, environment);
    const Recipe recipe(arguments_, spaces, ranks);
    const Architecture architecture(spaces, recipe.network, recipe.hidden, true);
    Trainer::reserve(engine_, architecture, recipe, ranks);
    trainer_ = std::make_unique<Trainer>(
        context_, engine_, environment, architecture, recipe,
        Schedule{arguments_.total_steps, arguments_.preempt, arguments_.normalize},
        arguments_.resume_from);
    began_at_ = reported_at_ = history().steps;
    since_start_ = since_report_ = {};
    readings_.clear();
    for (const char* name : Learner::reading_names)
      readings_.push_back({name, std::numeric_limits<double>::quiet_NaN()});
  }

  // The first step only reports, so that there is a checkpoint before anything can go wrong.
  Progress step() override {
    const bool trains = history().reports > 0 && !is_done();
    if (trains) unless_diverged([&] { trainer_->iterate(); });
    Progress progress{.done = is_done(),
                      .fraction = lesser(static_cast<double>(history().steps) /
                                             static_cast<double>(arguments_.total_steps),
                                         1.0),
                      .metrics = {}};
    if (history().reports == 0 || (trains && (progress.done || is_report_due()))) {
      if (trains) unless_diverged([&] { readings_ = trainer_->readings(); });
      trainer_->check_agreement();
      progress.frame = history().reports;
      trainer_->history().add_report();
      reported_at_ = history().steps;
      since_report_ = {};
    }
    if (progress.done && arguments_.target_return && !converged())
      warn_of_missed(*arguments_.target_return);
    progress.metrics = metrics();
    return progress;
  }

  [[nodiscard]] bool converged() const override {
    return arguments_.target_return && history().returns.size() == History::window &&
           history().mean_return() >= *arguments_.target_return;
  }

  void publish() override {
    policy_ = arguments_.policy.is_wanted ? trainer_->policy() : Weights{};
    checkpoint_ = arguments_.checkpoint.is_wanted ? trainer_->checkpoint() : Weights{};
    arguments_.policy = policy_.data;
    arguments_.checkpoint = checkpoint_.data;
    const Index points = std::ssize(history().curve_steps);
    arguments_.curve.arrays = {{"steps", Tensor(history().curve_steps.data(), {points})},
                               {"mean return", Tensor(history().curve_returns.data(), {points})}};
  }

 private:
  [[nodiscard]] const History& history() const { return trainer_->history(); }
  [[nodiscard]] bool is_done() const {
    return history().steps >= arguments_.total_steps || converged();
  }

  template <class Work>
  void unless_diverged(const Work& work) {
    const Index steps = history().steps;
    try {
      work();
    } catch (const Diverged& failure) {
      throw Error(concat("training stopped after ", steps, " steps: ", failure.what(),
                         "; the last good checkpoint is kept. Check the environment's numbers, or "
                         "lower --learning-rate"));
    }
  }

  /// About 200 times in a run and more often at its start, and at least once a second, since a
  /// host can only save and stop at a report.
  [[nodiscard]] bool is_report_due() const {
    const Index steps = history().steps;
    return steps - reported_at_ >= lesser(steps / 16, arguments_.total_steps / 200) ||
           all_gather(context_.communicator(), since_report_.seconds())[0] >= 1;
  }

  void warn_of_missed(double target) const {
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
         .value =
             std::round(static_cast<double>(history().steps - began_at_) / since_start_.seconds()),
         .is_live = true},
        {.name = "mean_return", .value = history().mean_return(), .is_live = true},
        {"episodes", static_cast<double>(history().episodes)}};
    all.insert(all.end(), readings_.begin(), readings_.end());
    all.push_back({"memory", static_cast<double>(engine_.arena().peak())});
    return all;
  }

  Arguments& arguments_;
  Context& context_;
  Engine& engine_;
  std::unique_ptr<Trainer> trainer_;
  Index began_at_ = 0, reported_at_ = 0;  // Steps.
  Stopwatch since_start_, since_report_;
  std::vector<Metric> readings_;
  Weights policy_, checkpoint_;
};

}  // namespace

void add_ppo(Operations<Engine> operations) {
  operations.add<Ppo>("ppo", "Trains a policy by reinforcement learning");
}

}  // namespace weft::ppo
