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
      moments_(arena,
               greater(max_minibatches(hyperparameters) * pieces_for(hyperparameters.batch_size),
                       (term_count + 2) * pieces_for(max_samples))),
      advantage_scalings_(arena, max_minibatches(hyperparameters)),
      gradient_factor_(arena, 1),
      parameter_squares_(arena, 1) {
  const Index size = hyperparameters.optimizer == Optimizer::adam ? agent.parameters().size() : 0;
  optimizer_ = {0, {arena, size}, {arena, size}};
}

void Learner::initialize() {
  kernels_.allow_tf32(hyperparameters_.allows_tf32);
  kernels_.allow_bfloat16(hyperparameters_.precision == Precision::automatic);
  kernels_.zero(terms_.data(), terms_.bytes());  // A report may come before the first update.
  kernels_.zero(optimizer_.means.data(), optimizer_.means.bytes());
  kernels_.zero(optimizer_.squares.data(), optimizer_.squares.bytes());
}

void Learner::shuffle(Index count) {
  const std::uint64_t seed =
      seed_for(RandomStream::minibatches, hyperparameters_.seed, optimizer_.steps);
  kernels_.shuffle(order_.data(), count, random_bits(seed, ranks_.rank()));
}

void Learner::standardize_advantages(const Rollout& rollout, Index minibatches) {
  const Index pieces = pieces_for(hyperparameters_.batch_size);
  const Index parts = minibatches * pieces;
  kernels_.moments({rollout.transitions().advantages, rollout.size(), 1, parts, order_.data()},
                   moments_.data());
  if (ranks_.ranks() > 1) {
    std::vector<Moments> moments = kernels_.get(moments_.data(), parts);
    all_reduce(ranks_, std::span(moments));
    kernels_.upload(moments_.data(), moments.data(), parts * Index{sizeof(Moments)});
  }
  kernels_.standardize(moments_.data(), minibatches, pieces, advantage_scalings_.data());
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

bool Learner::exceeds_max_kl(const Rollout& rollout) {
  if (hyperparameters_.max_kl == 0) return false;
  const Index pieces = pieces_for(rollout.size());
  kernels_.moments({&terms_.data()->kl, rollout.size(), 1, pieces, nullptr, term_count},
                   moments_.data());
  Moments kl;
  for (const Moments& piece : kernels_.get(moments_.data(), pieces)) kl += piece;
  all_reduce(ranks_, std::span(&kl, 1));
  return kl.mean() > hyperparameters_.max_kl;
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
  const Index size = rollout.size();
  const Index pieces = pieces_for(size);
  const Index term_parts = term_count * pieces;
  kernels_.moments({&terms_.data()->policy_loss, size, count, pieces}, moments_.data());
  kernels_.moments({rollout.transitions().advantages, size, 1, pieces},
                   moments_.data() + term_parts);
  kernels_.moments({rollout.transitions().targets, size, 1, pieces},
                   moments_.data() + term_parts + pieces);
  std::vector<Moments> parts(term_parts + 2 * pieces);
  kernels_.download_all(std::array{check_download(), download_into(parts, moments_.data())});
  require_finite_parameters();
  std::vector<Moments> all(count + 2);
  for (Index i = 0; i < std::ssize(parts); ++i)
    all[i < term_parts ? i % term_count : i / pieces] += parts[i];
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
