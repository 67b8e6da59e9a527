#include <ppo/network/agent.hpp>

namespace weft::ppo {
namespace {

/// Waking a thread costs about as much as a network takes over so many activations.
constexpr Index activations_per_lane = 6000;

Index lanes_for(const Engine& engine, const Architecture& architecture, Index batch) {
  return std::clamp<Index>(batch / ceil_div(activations_per_lane, architecture.activation_size()),
                           1, engine.lanes());
}

/// A processor takes as many samples at a time as stay in its cache, but enough to pay for reading
/// the weights. A GPU takes as many as fit a gigabyte.
Index capacity_for(const Engine& engine, const Architecture& architecture, Index batch) {
  const Index floats =
      engine.is_host() ? greater<Index>(1 << 17, 4 * architecture.parameter_count) : 1 << 26;
  return std::clamp<Index>(floats / architecture.activation_size(), 1, batch);
}

}  // namespace

Agent::Agent(Engine& engine, Architecture architecture, Index largest_batch)
    : engine_(engine),
      architecture_(std::move(architecture)),
      capacity_(capacity_for(engine, architecture_, largest_batch)),
      parameters_(engine.arena(), architecture_.parameter_count) {
  const auto gradient = [&] {
    return architecture_.has_value ? engine.zeros<float>(parameters_.size()) : Buffer<float>();
  };
  for (Index i = 0; i < lanes_for(engine, architecture_, largest_batch); ++i)
    workers_.push_back(
        {{engine, engine.lane(i), architecture_, capacity_}, gradient(), gradient()});
  std::vector<float> bounds;
  for (std::size_t i = 0; i < architecture_.spaces.low.size(); ++i) {
    bounds.push_back(static_cast<float>(architecture_.spaces.low[i]));
    bounds.push_back(static_cast<float>(architecture_.spaces.high[i]));
  }
  bounds_ = engine.put(bounds);
  const Index features = architecture_.spaces.has_pixels ? 0 : architecture_.input.size();
  means_ = {engine.arena(), features};
  scales_ = {engine.arena(), features};
}

double Agent::bytes(const Engine& engine, const Architecture& architecture, Index largest_batch) {
  const Index pass =
      capacity_for(engine, architecture, largest_batch) * architecture.activation_size();
  const Index lanes = lanes_for(engine, architecture, largest_batch);
  return 4.0 * static_cast<double>(architecture.parameter_count +
                                   2 * lanes * (pass + architecture.parameter_count));
}

ActionSpace Agent::action_space() const {
  if (architecture_.spaces.choices > 0) return {architecture_.policy_size};
  return {architecture_.policy_size, parameters_.data() + architecture_.log_deviations,
          bounds_.data()};
}

void Agent::set_parameters(std::span<const float> values) {
  engine_.upload(parameters_.data(), values.data(), parameters_.bytes());
}

void Agent::set_scaling(const Scaling& scaling) {
  engine_.upload(means_.data(), scaling.means.data(), means_.bytes());
  engine_.upload(scales_.data(), scaling.scales.data(), scales_.bytes());
  scaling_ = {means_.data(), scales_.data(), scaling.scales[0]};
}

Index Agent::share_out(const Samples& samples,
                       const std::function<void(Worker&, const Samples&, bool)>& visit) {
  const Index lanes = lanes_for(engine_, architecture_, samples.chosen.size());
  engine_.on_lanes(lanes, [&](Index lane) {
    const Interval own = samples.chosen.part(lane, lanes);
    const Index parts = ceil_div(own.size(), capacity_);
    for (Index i = 0; i < parts; ++i)
      visit(workers_[lane], {samples.observations, samples.order, own.part(i, parts)}, i == 0);
  });
  return lanes;
}

void Agent::evaluate(const Samples& samples, const Use& use) {
  share_out(samples, [&](Worker& worker, const Samples& part, bool /*is_first*/) {
    use(worker.pass, part, worker.pass.forward(parameters_.data(), part, scaling_));
  });
}

void Agent::act(const Batch& batch, Act how) {
  how.space = action_space();
  how.actions = batch.actions;
  evaluate({batch.observations, nullptr, {0, batch.count}},
           [&](const Pass& pass, const Samples& part, const Heads& heads) {
             Act act = how;
             act.heads = heads;
             act.first = part.chosen.begin;
             pass.lane().for_each_flat(part.chosen.size(), act);
           });
}

float* Agent::differentiate(const Samples& samples, const Use& loss) {
  const Index size = parameters_.size();
  const Index lanes = share_out(samples, [&](Worker& worker, const Samples& part, bool is_first) {
    auto& [pass, gradient, part_gradient] = worker;
    loss(pass, part, pass.forward(parameters_.data(), part, scaling_));
    pass.backward(parameters_.data(), part.chosen.size(),
                  (is_first ? gradient : part_gradient).data());
    if (!is_first) pass.lane().for_each_flat(size, Add{gradient.data(), part_gradient.data()});
  });
  float* total = workers_[0].gradient.data();
  if (samples.chosen.empty()) engine_.zero(total, parameters_.bytes());
  for (Index lane = 1; lane < lanes; ++lane)
    engine_.for_each_flat(size, Add{total, workers_[lane].gradient.data()});
  return total;
}

}  // namespace weft::ppo
