#include <ppo/trainer/learner.hpp>

#include <weft/sdk/random.hpp>
#include <weft/sdk/ranks/collectives.hpp>

namespace weft::ppo {
namespace {

Index max_minibatches(const Hyperparameters& hyperparameters) {
  return ceil_div(hyperparameters.rollout_steps * hyperparameters.environments,
                  hyperparameters.batch_size);
}

constexpr Index term_count = sizeof(LossTerms) / sizeof(float);

}  // namespace

Learner::Learner(Arena& arena, Agent& agent, const Hyperparameters& hyperparameters,
                 Communicator& ranks, Index max_samples)
    : agent_(agent),
      kernels_(agent.kernels()),
      hyperparameters_(hyperparameters),
      ranks_(ranks),
      order_(arena, max_samples),
      terms_(arena, max_samples),
      moments_(arena, greater(max_minibatches(hyperparameters), term_count + 2)),
      advantage_scalings_(arena, max_minibatches(hyperparameters)),
      gradient_factor_(arena, 1),
      parameter_squares_(arena, 1) {
  const Index size = hyperparameters.optimizer == Optimizer::adam ? agent.parameters().size() : 0;
  optimizer_ = {0, {arena, size}, {arena, size}};
}

void Learner::initialize() {
  kernels_.allow_tf32(hyperparameters_.allows_tf32);
  kernels_.allow_bfloat16(hyperparameters_.precision == Precision::automatic);
  kernels_.zero(optimizer_.means.data(), optimizer_.means.bytes());
  kernels_.zero(optimizer_.squares.data(), optimizer_.squares.bytes());
}

void Learner::shuffle(Index count) {
  const std::uint64_t seed =
      seed_for(RandomStream::minibatches, hyperparameters_.seed, optimizer_.steps);
  kernels_.shuffle(order_.data(), count, random_bits(seed, ranks_.rank()));
}

void Learner::standardize_advantages(const Rollout& rollout, Index minibatches) {
  kernels_.moments(
      {rollout.transitions().advantages, rollout.size(), 1, minibatches, order_.data()},
      moments_.data());
  if (ranks_.ranks() > 1) {
    std::vector<Moments> moments = kernels_.get(moments_.data(), minibatches);
    all_reduce(ranks_, std::span(moments));
    kernels_.upload(moments_.data(), moments.data(), minibatches * Index{sizeof(Moments)});
  }
  kernels_.standardize(moments_.data(), minibatches, advantage_scalings_.data());
}

void Learner::compute_gradient(const Rollout& rollout, Index minibatch, Index minibatches,
                               double entropy_weight) {
  const Interval part = Interval{0, rollout.size()}.part(minibatch, minibatches);
  gradient_ =
      agent_.gradient({.space = agent_.action_space(),
                       .samples = {rollout.observations(), order_.data(), part},
                       .transitions = rollout.transitions(),
                       .terms = terms_.data(),
                       .advantage_scaling = advantage_scalings_.data() + minibatch,
                       .clip = static_cast<float>(hyperparameters_.clip),
                       .value_weight = static_cast<float>(hyperparameters_.value_weight),
                       .entropy_weight = static_cast<float>(entropy_weight),
                       .sample_weight = 1 / static_cast<float>(part.size() * ranks_.ranks())});
}

// A sum is enough, since the loss has already divided by the number of ranks.
void Learner::average_gradient_over_ranks() {
  all_reduce(ranks_, kernels_, gradient_, agent_.parameters().size());
}

void Learner::step_optimizer(double learning_rate) {
  const OptimizerStep step{.size = agent_.parameters().size(),
                           .parameters = agent_.parameters().data(),
                           .gradient = gradient_,
                           .learning_rate = learning_rate,
                           .max_gradient_norm = hyperparameters_.max_gradient_norm,
                           .factor = gradient_factor_.data(),
                           .is_adam = hyperparameters_.optimizer == Optimizer::adam,
                           .means = optimizer_.means.data(),
                           .squares = optimizer_.squares.data(),
                           .number = optimizer_.steps + 1};
  kernels_.step_optimizer(step);
  ++optimizer_.steps;
}

// A GPU's libraries load their kernels when those first run, which is safest outside a graph.
void Learner::launch_together(const std::function<void()>& epoch) {
  if (std::exchange(has_run_, true)) {
    kernels_.as_graph(epoch);
  } else {
    epoch();
  }
}

void Learner::measure_parameters() {
  const Buffer<float>& parameters = agent_.parameters();
  kernels_.sum_of_squares(parameters.data(), parameters.size(), parameter_squares_.data());
  is_check_due_ = true;
}

Transfer Learner::check_download() {
  return {&known_parameter_squares_, parameter_squares_.data(),
          std::exchange(is_check_due_, false) ? parameter_squares_.bytes() : 0};
}

void Learner::require_finite_parameters() {
  if (is_check_due_) kernels_.download_all(std::array{check_download()});
  if (!std::isfinite(known_parameter_squares_)) throw Diverged("the loss is NaN or infinite");
}

std::vector<Metric> Learner::metrics(const Rollout& rollout) {
  constexpr std::size_t count = term_count;
  kernels_.moments({&terms_.data()->policy_loss, rollout.size(), count}, moments_.data());
  kernels_.moments({rollout.transitions().advantages, rollout.size()}, moments_.data() + count);
  kernels_.moments({rollout.transitions().targets, rollout.size()}, moments_.data() + count + 1);
  std::vector<Moments> all(count + 2);
  kernels_.download_all(std::array{check_download(), download_into(all, moments_.data())});
  require_finite_parameters();
  all_reduce(ranks_, std::span(all));
  std::vector<Metric> results(metric_names.size());
  for (std::size_t i = 0; i < count; ++i) {
    results[i] = {metric_names[i], all[i].mean()};
    if (!std::isfinite(results[i].value))
      throw Diverged(concat("the ", metric_names[i], " is NaN or infinite"));
  }
  // An advantage is a target minus the value that was predicted for it.
  results[count] = {metric_names[count], 1 - all[count].variance() / all.back().variance()};
  return results;
}

}  // namespace weft::ppo
