#include <ppo/trainer/learner.hpp>

#include <weft/sdk/ranks/collectives.hpp>

#include <bit>

namespace weft::ppo {

Learner::Learner(Agent& agent, const Recipe& recipe, Communicator& ranks, Index most_samples)
    : agent_(agent),
      engine_(agent.engine()),
      recipe_(recipe),
      ranks_(ranks),
      order_(engine_.arena(), most_samples),
      readings_(engine_.arena(), most_samples) {
  const Index remembered =
      recipe.options.optimizer == Optimizer::adam ? agent.parameters().size() : 0;
  optimizer_ = {0, engine_.zeros<float>(remembered), engine_.zeros<float>(remembered)};
}

// Adam has two floats for each parameter.
double Learner::bytes(const Architecture& architecture, Index most_samples) {
  return 2.0 * sizeof(float) * static_cast<double>(architecture.parameter_count) +
         static_cast<double>(most_samples) * (sizeof(std::int32_t) + sizeof(Reading));
}

void Learner::update(const Rollout& rollout, Index minibatches, double left) {
  // Early on, entropy keeps a policy from settling on one action; later it only blurs a good one.
  const double rate = recipe_.learning_rate * left;
  const double entropy_weight = recipe_.entropy_weight * left * left;
  const Interval all{0, rollout.size()};
  for (Index epoch = 0; epoch < recipe_.epochs; ++epoch) {
    shuffle(all.size());
    std::vector<Moments> advantages =
        engine_.moments({rollout.kept().advantages, all.size(), 1, minibatches, order_.data()});
    all_reduce(ranks_, std::span(advantages));
    for (Index i = 0; i < minibatches; ++i) {
      differentiate(rollout, all.part(i, minibatches), advantages[i], entropy_weight);
      average_gradient();
      descend(rate);
    }
  }
  static_cast<void>(norm_of(agent_.parameters().data()));  // So that no checkpoint gets a NaN.
}

void Learner::shuffle(Index count) {
  const auto size = static_cast<std::uint32_t>(count);
  const std::uint64_t seed = random_bits(
      seed_for(Stream::minibatches, recipe_.options.seed, optimizer_.steps), ranks_.rank());
  engine_.for_each_flat(count, Shuffle{order_.data(), size,
                                       static_cast<std::uint32_t>(std::bit_width(size - 1)), seed});
}

void Learner::differentiate(const Rollout& rollout, Interval minibatch, const Moments& advantages,
                            double entropy_weight) {
  const LearningOptions& options = recipe_.options;
  const bool has_spread = advantages.count > 1;
  gradient_ = agent_.differentiate(
      {rollout.observations(), order_.data(), minibatch},
      [&](const Pass& pass, const Samples& part, const Heads& heads) {
        pass.lane().for_each_flat(
            part.chosen.size(),
            ClippedLoss{.heads = heads,
                        .deltas = pass.deltas(),
                        .deviation_deltas = pass.deviation_deltas(),
                        .space = agent_.action_space(),
                        .samples = part,
                        .kept = rollout.kept(),
                        .readings = readings_.data(),
                        .advantage_mean = has_spread ? static_cast<float>(advantages.mean()) : 0,
                        .advantage_scale =
                            has_spread
                                ? static_cast<float>(1 / (std::sqrt(advantages.variance()) + 1e-8))
                                : 1,
                        .clip = static_cast<float>(options.clip),
                        .value_weight = static_cast<float>(options.value_weight),
                        .entropy_weight = static_cast<float>(entropy_weight),
                        .share = 1 / static_cast<float>(minibatch.size() * ranks_.ranks())});
      });
}

// The loss has already divided by the ranks.
void Learner::average_gradient() {
  if (ranks_.ranks() == 1) return;
  const Buffer<float>& shape = agent_.parameters();
  if (engine_.is_host()) {
    all_reduce(ranks_, std::span(gradient_, shape.size()));
    return;
  }
  std::vector<float> staged = engine_.get(gradient_, shape.size());
  all_reduce(ranks_, std::span(staged));
  engine_.upload(gradient_, staged.data(), shape.bytes());
}

double Learner::norm_of(const float* values) const {
  const double norm = std::sqrt(engine_.sum_of_squares(values, agent_.parameters().size()));
  if (!std::isfinite(norm)) throw Diverged("the loss is NaN or infinite");
  return norm;
}

void Learner::descend(double rate) {
  const double limit = recipe_.options.max_gradient_norm;
  const double norm = norm_of(gradient_);
  const double shortening = limit > 0 && norm > limit ? limit / norm : 1;
  const Buffer<float>& parameters = agent_.parameters();
  const auto time = static_cast<double>(++optimizer_.steps);
  if (recipe_.options.optimizer == Optimizer::sgd) {
    engine_.for_each_flat(parameters.size(), SgdStep{parameters.data(), gradient_,
                                                     static_cast<float>(rate * shortening)});
    return;
  }
  engine_.for_each_flat(
      parameters.size(),
      AdamStep{parameters.data(), optimizer_.means.data(), optimizer_.squares.data(), gradient_,
               static_cast<float>(shortening),
               static_cast<float>(rate / (1 - std::pow(AdamStep::beta1, time))),
               static_cast<float>(1 / (1 - std::pow(AdamStep::beta2, time)))});
}

std::vector<Metric> Learner::readings(const Rollout& rollout) const {
  constexpr std::size_t count = sizeof(Reading) / sizeof(float);
  std::vector<Moments> all =
      engine_.moments({&readings_.data()->policy_loss, rollout.size(), count});
  for (const float* values : {rollout.kept().advantages, rollout.kept().targets})
    all.push_back(engine_.moments({values, rollout.size()})[0]);
  all_reduce(ranks_, std::span(all));
  std::vector<Metric> metrics(reading_names.size());
  for (std::size_t i = 0; i < count; ++i) {
    metrics[i] = {reading_names[i], all[i].mean()};
    if (!std::isfinite(metrics[i].value))
      throw Diverged(concat("the ", reading_names[i], " is NaN or infinite"));
  }
  metrics[count] = {reading_names[count], 1 - all[count].variance() / all.back().variance()};
  return metrics;
}

}  // namespace weft::ppo
