#include <ppo/network/agent.hpp>

#include <ppo/network/layered_pass.hpp>

namespace weft::ppo {
namespace {

/// Waking a thread takes about as long as computing this many activations.
constexpr Index activations_per_worker = 6000;

Index workers_for(const Kernels& kernels, const Architecture& architecture, Index batch) {
  const Index least_samples = ceil_div(activations_per_worker, architecture.activation_size());
  return std::clamp<Index>(batch / least_samples, 1, kernels.worker_count());
}

/// A CPU takes as many samples at a time as fit its cache, but enough to pay for reading the
/// weights. A GPU takes as many as fit about a gigabyte, with their unfolded windows.
Index capacity_for(const Kernels& kernels, const Architecture& architecture, Index batch) {
  auto floats = greater<Index>(1 << 17, 4 * architecture.parameter_count);
  Index unfolded = 0;
  if (!kernels.is_host()) {
    floats = 1 << 27;
    for (const Layer& layer : architecture.sequences[0])
      unfolded = greater(unfolded, layer.is_dense() ? 0 : layer.unfolded_size());
  }
  return std::clamp<Index>(floats / (architecture.activation_size() + unfolded), 1, batch);
}

}  // namespace

Agent::Agent(Arena& arena, Kernels& kernels, Architecture architecture, Index largest_batch)
    : kernels_(kernels),
      architecture_(std::move(architecture)),
      parameters_(arena, architecture_.parameter_count) {
  const Index gradient_size = architecture_.has_value ? parameters_.size() : 0;
  for (Index i = 0; i < workers_for(kernels, architecture_, largest_batch); ++i) {
    Kernels& own = kernels.worker(i);
    std::unique_ptr<Pass> pass = own.fused_pass(arena, architecture_, largest_batch);
    if (!pass) {
      pass = std::make_unique<LayeredPass>(arena, own, architecture_,
                                           capacity_for(kernels, architecture_, largest_batch));
    }
    workers_.push_back({own, std::move(pass), {arena, gradient_size}, {arena, gradient_size}});
  }
  const Spaces& spaces = architecture_.spaces;
  const Index features = layout_of(spaces).features;
  action_ranges_ = {arena, spaces.is_discrete() ? 0 : spaces.action_size()};
  part_starts_ = {arena, spaces.multi_choices.empty() ? 0 : spaces.action_size() + 1};
  means_ = {arena, features};
  scales_ = {arena, features};
  pixel_scales_ = {arena, spaces.has_pixels ? spaces.observation[0] : 0};
}

void Agent::initialize() {
  for (Worker& worker : workers_) {
    worker.pass->initialize();
    // No pass writes to the padding between the parameters, and it counts in the gradient's norm.
    kernels_.zero(worker.gradient.data(), worker.gradient.bytes());
    kernels_.zero(worker.part_gradient.data(), worker.part_gradient.bytes());
  }
  std::vector<std::int32_t> starts{0};
  for (const Index choices : architecture_.spaces.multi_choices)
    starts.push_back(starts.back() + static_cast<std::int32_t>(choices));
  kernels_.upload(part_starts_.data(), starts.data(), part_starts_.bytes());
}

void Agent::set_parameters(std::span<const float> values) {
  kernels_.upload(parameters_.data(), values.data(), parameters_.bytes());
}

void Agent::set_scaling(const Scaling& scaling) {
  kernels_.upload(means_.data(), scaling.means.data(), means_.bytes());
  kernels_.upload(scales_.data(), scaling.scales.data(), scales_.bytes());
  kernels_.upload(pixel_scales_.data(), scaling.pixel_scales.data(), pixel_scales_.bytes());
  kernels_.upload(action_ranges_.data(), scaling.actions.data(), action_ranges_.bytes());
  model_ = {parameters_.data(),
            {layout_of(architecture_.spaces), means_.data(), scales_.data(), pixel_scales_.data()}};
}

ActionSpace Agent::action_space() const {
  const Index size = architecture_.policy_size;
  if (!architecture_.spaces.is_discrete())
    return {size, parameters_.data() + architecture_.log_std, action_ranges_.data()};
  if (part_starts_.size() == 0) return {size};
  return {.size = size, .parts = part_starts_.size() - 1, .part_starts = part_starts_.data()};
}

Index Agent::for_each_part(const Samples& samples,
                           const std::function<void(Worker&, const Samples&, bool)>& visit) {
  const Index workers = workers_for(kernels_, architecture_, samples.range.size());
  kernels_.run_workers(workers, [&](Index worker) {
    const Interval own = samples.range.part(worker, workers);
    const Index parts = ceil_div(own.size(), workers_[worker].pass->capacity());
    for (Index i = 0; i < parts; ++i)
      visit(workers_[worker], {samples.observations, samples.order, own.part(i, parts)}, i == 0);
  });
  return workers;
}

void Agent::act(const Batch& batch, ActionSampling sampling) {
  sampling.sampler.space = action_space();
  sampling.sampler.actions = batch.actions;
  sampling.sampler.masks = batch.action_masks;
  sampling.sampler.terminated = batch.terminated;
  for_each_part({batch.observations, nullptr, {0, batch.count}},
                [&](Worker& worker, const Samples& part, bool /*is_first*/) {
                  worker.pass->act(model_, part, sampling);
                });
}

void Agent::estimate_values(const Samples& samples, float* values) {
  for_each_part(samples, [&](Worker& worker, const Samples& part, bool /*is_first*/) {
    worker.pass->estimate_values(model_, part, values);
  });
}

float* Agent::gradient(const ClippedLoss& loss) {
  const Index size = parameters_.size();
  const Index used =
      for_each_part(loss.samples, [&](Worker& worker, const Samples& part, bool is_first) {
        ClippedLoss own = loss;
        own.samples = part;
        float* written = (is_first ? worker.gradient : worker.part_gradient).data();
        worker.pass->differentiate(model_, own, written);
        if (!is_first) worker.kernels.accumulate(worker.gradient.data(), written, size);
      });
  float* total = workers_[0].gradient.data();
  if (loss.samples.range.empty()) kernels_.zero(total, parameters_.bytes());
  for (Index i = 1; i < used; ++i) kernels_.accumulate(total, workers_[i].gradient.data(), size);
  return total;
}

}  // namespace weft::ppo
