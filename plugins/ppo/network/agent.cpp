#include <ppo/network/agent.hpp>

namespace weft::ppo {
namespace {

/// Waking a thread takes about as long as computing this many activations.
constexpr Index activations_per_worker = 6000;

Index workers_for(const Kernels& kernels, const Architecture& architecture, Index batch) {
  const Index least_samples = ceil_div(activations_per_worker, architecture.activation_size());
  return std::clamp<Index>(batch / least_samples, 1, kernels.worker_count());
}

/// A CPU takes as many samples at a time as fit its cache, but enough to pay for reading the
/// weights. A GPU takes as many as fit about a gigabyte.
Index capacity_for(const Kernels& kernels, const Architecture& architecture, Index batch) {
  const Index floats =
      kernels.is_host() ? greater<Index>(1 << 17, 4 * architecture.parameter_count) : 1 << 26;
  return std::clamp<Index>(floats / architecture.activation_size(), 1, batch);
}

}  // namespace

Agent::Agent(Arena& arena, Kernels& kernels, Architecture architecture, Index largest_batch)
    : kernels_(kernels),
      architecture_(std::move(architecture)),
      capacity_(capacity_for(kernels, architecture_, largest_batch)),
      parameters_(arena, architecture_.parameter_count) {
  const Index gradient_size = architecture_.has_value ? parameters_.size() : 0;
  for (Index i = 0; i < workers_for(kernels, architecture_, largest_batch); ++i) {
    workers_.push_back({{arena, kernels.worker(i), architecture_, capacity_},
                        {arena, gradient_size},
                        {arena, gradient_size}});
  }
  const Spaces& spaces = architecture_.spaces;
  const Index features = spaces.has_pixels ? 0 : architecture_.input.size();
  bounds_ = {arena, 2 * std::ssize(spaces.low)};
  means_ = {arena, features};
  scales_ = {arena, features};
}

void Agent::initialize() {
  for (Worker& worker : workers_) {
    worker.pass.initialize();
    // No pass writes to the padding between the parameters, and it counts in the gradient's norm.
    kernels_.zero(worker.gradient.data(), worker.gradient.bytes());
    kernels_.zero(worker.part_gradient.data(), worker.part_gradient.bytes());
  }
  std::vector<float> bounds;
  for (std::size_t i = 0; i < architecture_.spaces.low.size(); ++i) {
    bounds.push_back(static_cast<float>(architecture_.spaces.low[i]));
    bounds.push_back(static_cast<float>(architecture_.spaces.high[i]));
  }
  kernels_.upload(bounds_.data(), bounds.data(), bounds_.bytes());
}

void Agent::set_parameters(std::span<const float> values) {
  kernels_.upload(parameters_.data(), values.data(), parameters_.bytes());
}

void Agent::set_scaling(const Scaling& scaling) {
  kernels_.upload(means_.data(), scaling.means.data(), means_.bytes());
  kernels_.upload(scales_.data(), scaling.scales.data(), scales_.bytes());
  scaling_ = {architecture_.spaces.has_pixels, means_.data(), scales_.data(), scaling.scales[0]};
}

ActionSpace Agent::action_space() const {
  if (architecture_.spaces.choices > 0) return {architecture_.policy_size};
  return {architecture_.policy_size, parameters_.data() + architecture_.log_std, bounds_.data()};
}

Index Agent::for_each_part(const Samples& samples,
                           const std::function<void(Worker&, const Samples&, bool)>& visit) {
  const Index workers = workers_for(kernels_, architecture_, samples.range.size());
  kernels_.run_workers(workers, [&](Index worker) {
    const Interval own = samples.range.part(worker, workers);
    const Index parts = ceil_div(own.size(), capacity_);
    for (Index i = 0; i < parts; ++i)
      visit(workers_[worker], {samples.observations, samples.order, own.part(i, parts)}, i == 0);
  });
  return workers;
}

void Agent::forward(const Samples& samples, const OnOutputs& on_outputs) {
  for_each_part(samples, [&](Worker& worker, const Samples& part, bool /*is_first*/) {
    on_outputs(worker.pass, part, worker.pass.forward(parameters_.data(), part, scaling_));
  });
}

void Agent::act(const Batch& batch, ActionSampling sampling) {
  sampling.space = action_space();
  sampling.actions = batch.actions;
  forward({batch.observations, nullptr, {0, batch.count}},
          [&](const Pass& pass, const Samples& part, const Heads& heads) {
            ActionSampling own = sampling;
            own.heads = heads;
            own.first = part.range.begin;
            pass.kernels().sample_actions(own, part.range.size());
          });
}

void Agent::estimate_values(const Samples& samples, float* values) {
  forward(samples, [&](const Pass& pass, const Samples& part, const Heads& heads) {
    pass.kernels().store_values(heads, part, values);
  });
}

float* Agent::gradient(const Samples& samples, const OnOutputs& loss) {
  const Index size = parameters_.size();
  const Index used =
      for_each_part(samples, [&](Worker& worker, const Samples& part, bool is_first) {
        Pass& pass = worker.pass;
        loss(pass, part, pass.forward(parameters_.data(), part, scaling_));
        float* written = (is_first ? worker.gradient : worker.part_gradient).data();
        pass.backward(parameters_.data(), part.range.size(), written);
        if (!is_first) pass.kernels().accumulate(worker.gradient.data(), written, size);
      });
  float* total = workers_[0].gradient.data();
  if (samples.range.empty()) kernels_.zero(total, parameters_.bytes());
  for (Index i = 1; i < used; ++i) kernels_.accumulate(total, workers_[i].gradient.data(), size);
  return total;
}

}  // namespace weft::ppo
