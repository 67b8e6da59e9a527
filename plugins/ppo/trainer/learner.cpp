#include <ppo/trainer/learner.hpp>

#include <weft/sdk/random.hpp>
#include <weft/sdk/ranks/collectives.hpp>

#include <ppo/trainer/gradient_sum.hpp>

namespace weft::ppo {
namespace {

[[noreturn]] void fail_on_loss() { throw Diverged("the loss is NaN or infinite"); }

}  // namespace

Learner::Learner(Arena& arena, Agent& agent, const Hyperparameters& hyperparameters,
                 Communicator& ranks, Index max_samples)
    : agent_(agent),
      kernels_(agent.kernels()),
      hyperparameters_(hyperparameters),
      ranks_(ranks),
      order_(arena, max_samples),
      terms_(arena, max_samples) {
  const Index size = hyperparameters.optimizer == Optimizer::adam ? agent.parameters().size() : 0;
  optimizer_ = {0, {arena, size}, {arena, size}};
}

void Learner::initialize() {
  kernels_.zero(optimizer_.means.data(), optimizer_.means.bytes());
  kernels_.zero(optimizer_.squares.data(), optimizer_.squares.bytes());
}

void Learner::shuffle(Index count) {
  const std::uint64_t seed =
      seed_for(RandomStream::minibatches, hyperparameters_.seed, optimizer_.steps);
  kernels_.shuffle(order_.data(), count, random_bits(seed, ranks_.rank()));
}

std::vector<Moments> Learner::advantage_moments(const Rollout& rollout, Index minibatches) const {
  std::vector<Moments> moments = kernels_.moments(
      {rollout.transitions().advantages, rollout.size(), 1, minibatches, order_.data()});
  all_reduce(ranks_, std::span(moments));
  return moments;
}

void Learner::compute_gradient(const Rollout& rollout, Interval minibatch,
                               const Moments& advantages, double entropy_weight) {
  // A minibatch of one sample has no variance, so its advantage is left as it is.
  const bool normalizes = advantages.count > 1;
  const double mean = normalizes ? advantages.mean() : 0;
  const double scale = normalizes ? 1 / (std::sqrt(advantages.variance()) + 1e-8) : 1;
  const auto loss = [&](const Pass& pass, const Samples& part, const Heads& heads) {
    pass.kernels().loss_gradient(
        {.heads = heads,
         .head_gradients = pass.head_gradients(),
         .log_std_gradients = pass.log_std_gradients(),
         .space = agent_.action_space(),
         .samples = part,
         .transitions = rollout.transitions(),
         .terms = terms_.data(),
         .advantage_mean = static_cast<float>(mean),
         .advantage_scale = static_cast<float>(scale),
         .clip = static_cast<float>(hyperparameters_.clip),
         .value_weight = static_cast<float>(hyperparameters_.value_weight),
         .entropy_weight = static_cast<float>(entropy_weight),
         .sample_weight = 1 / static_cast<float>(minibatch.size() * ranks_.ranks())});
  };
  gradient_ = agent_.gradient({rollout.observations(), order_.data(), minibatch}, loss);
}

// A sum is enough, since the loss has already divided by the number of ranks.
void Learner::average_gradient_over_ranks() {
  if (ranks_.ranks() == 1) return;
  const Buffer<float>& parameters = agent_.parameters();
  if (kernels_.is_host()) {
    sum_gradients(ranks_, std::span(gradient_, parameters.size()));
    return;
  }
  std::vector<float> on_host = kernels_.get(gradient_, parameters.size());
  sum_gradients(ranks_, on_host);
  kernels_.upload(gradient_, on_host.data(), parameters.bytes());
}

void Learner::step_optimizer(double learning_rate) {
  const OptimizerStep step{.size = agent_.parameters().size(),
                           .parameters = agent_.parameters().data(),
                           .gradient = gradient_,
                           .learning_rate = learning_rate,
                           .max_gradient_norm = hyperparameters_.max_gradient_norm,
                           .is_adam = hyperparameters_.optimizer == Optimizer::adam,
                           .means = optimizer_.means.data(),
                           .squares = optimizer_.squares.data(),
                           .number = optimizer_.steps + 1};
  if (!kernels_.step_optimizer(step)) fail_on_loss();
  ++optimizer_.steps;
}

void Learner::require_finite_parameters() const {
  const Buffer<float>& parameters = agent_.parameters();
  if (!std::isfinite(kernels_.sum_of_squares(parameters.data(), parameters.size()))) fail_on_loss();
}

std::vector<Metric> Learner::metrics(const Rollout& rollout) const {
  constexpr std::size_t count = sizeof(LossTerms) / sizeof(float);
  std::vector<Moments> all = kernels_.moments({&terms_.data()->policy_loss, rollout.size(), count});
  for (const float* values : {rollout.transitions().advantages, rollout.transitions().targets})
    all.push_back(kernels_.moments({values, rollout.size()})[0]);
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
