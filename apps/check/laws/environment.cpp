#include "check/laws/environment.hpp"

#include <cmath>
#include <numeric>

#include "check/case.hpp"

namespace weft::conformance {
namespace {

/// The first of this rank's environments, and their number.
std::pair<Index, Index> share_of(const Sample& sample, const Communicator& ranks) {
  const Index count = count_in(sample, "environments");
  if (count < ranks.ranks()) throw InputError("there are more ranks than environments");
  const Index first = count * ranks.rank() / ranks.ranks();
  return {first, count * (ranks.rank() + 1) / ranks.ranks() - first};
}

/// From 0 up to 1, by the mixing function of SplitMix64.
double hashed_unit(std::uint64_t policy, Index environment, Index step, Index element) {
  std::uint64_t bits = policy;
  for (const Index part : {environment, step, element}) {
    bits += 0x9E3779B97F4A7C15 * static_cast<std::uint64_t>(part + 1);
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EB;
    bits ^= bits >> 31U;
  }
  return static_cast<double>(bits >> 11U) * 0x1p-53;
}

std::vector<double> bounds_of(const Options& attributes, const char* name) {
  std::vector<double> bounds;
  if (const auto* list = find_item<Value::List>(attributes, name)) {
    for (const Value& item : *list) {
      expect(item.type() == ValueType::real, "the attribute '", name, "' does not hold reals");
      bounds.push_back(item.get<double>());
    }
  }
  return bounds;
}

}  // namespace

bool is_environment(const OperationInfo& info) {
  return info.kind == Kind::simulator &&
         std::ranges::count(info.ports, "actions", &PortInfo::name) > 0 &&
         std::ranges::count(info.ports, "observations", &PortInfo::name) > 0;
}

std::string missing_declaration(const OperationInfo& info) {
  for (const char* name : environment_outputs) {
    if (std::ranges::count(info.ports, name, &PortInfo::name) == 0)
      return concat("the output '", name, "'");
  }
  for (const char* name : {"environments", "first", "seed", "steps"}) {
    const auto option = std::ranges::find(info.options, name, &OptionInfo::name);
    if (option == info.options.end() || option->type != ValueType::integer)
      return concat("the integer option '", name, "'");
  }
  return "";
}

Sample with_batch(const Registry& registry, Sample sample, const Placement& placement) {
  const auto single =
      registry.create(sample.info->name, sample.with("environments", 1).options, placement);
  for (const auto& [port, data] : sample.inputs) single->data(port) = data;
  const Index rows = most_history_bytes / Driver(*single, 1).output("observations").row_bytes();

  const auto set_default = [&](const char* option, Index least, Index value) {
    const auto* given = find_item<Index>(sample.options, option);
    if (given == nullptr || *given < least) sample = sample.with(option, value);
  };
  constexpr Index least_count = 7, least_steps = 30;  // Each of the most ranks gets an environment.
  set_default("first", 0, 0);
  set_default("seed", std::numeric_limits<Index>::min(), 0);
  set_default("environments", least_count, 11);
  set_default("steps", least_steps,
              std::clamp<Index>(rows / count_in(sample, "environments"), least_steps, 150));
  sample.outputs = {environment_outputs.begin(), environment_outputs.end()};
  return sample;
}

Index count_in(const Sample& sample, const char* option) {
  return *find_item<Index>(sample.options, option);
}

std::unique_ptr<Operation> create_share(const Registry& registry, const Sample& sample,
                                        const Placement& placement) {
  const auto [first, count] = share_of(sample, *placement.communicator);
  const Sample share =
      sample.with("environments", count).with("first", count_in(sample, "first") + first);
  return registry.create(sample.info->name, share.options, placement);
}

Driver::Driver(Operation& environment, Index count, Index first, std::uint64_t policy)
    : environment_(environment), count_(count), first_(first), policy_(policy) {
  if (environment.has_port("picture")) environment.data("picture").is_wanted = false;
  environment.data("actions") = {};
  environment.start();
  environment.publish();
  read_spaces();
  const Tensor announced = environment.port("observations");

  discrete_.resize(count * parts_.size());
  continuous_.resize(parts_.empty() ? count * low_.size() : 0);
  Tensor& actions = environment.port("actions");
  if (choices_ > 0) {
    actions = Tensor(discrete_.data(), {count});
  } else if (!parts_.empty()) {
    actions = Tensor(discrete_.data(), {count, std::ssize(parts_)});
  } else {
    actions = Tensor(continuous_.data(), {count, std::ssize(low_)});
  }
  environment.start();
  environment.publish();
  for (const char* port : environment_outputs) outputs_[port] = environment.data(port).tensor;
  for (const auto& [port, wanted] : optional_outputs_) {
    expect(environment.has_port(port), "its spaces need the output '", port, "'");
    outputs_[port] = environment.data(port).tensor;
  }
  check_outputs(announced);
  terminated_ = output("terminated").data<std::uint8_t>();
  truncated_ = output("truncated").data<std::uint8_t>();
}

void Driver::read_spaces() {
  const Data& observations = environment_.data("observations");
  const Tensor& batch = observations.tensor;
  expect(
      batch.size() > 0 && (batch.holds<std::uint8_t>() ? batch.ndim() == 4
                                                       : batch.holds<float>() && batch.ndim() >= 2),
      "with no actions bound, its observations are neither rows of float32 nor images of uint8");
  if (const auto* choices = find_item<Index>(observations.attributes, "choices"))
    choices_ = *choices;
  low_ = bounds_of(observations.attributes, "low");
  high_ = bounds_of(observations.attributes, "high");
  if (const auto* list = find_item<Value::List>(observations.attributes, "multi-choices")) {
    for (const Value& item : *list) {
      expect(item.type() == ValueType::integer && item.get<Index>() > 0,
             "the attribute 'multi-choices' does not hold counts");
      parts_.push_back(item.get<Index>());
    }
  }
  if (choices_ > 0) parts_ = {choices_};
  if (const auto* numbers = find_item<Index>(observations.attributes, "numbers");
      numbers != nullptr && *numbers > 0) {
    for (const char* port : {"numbers", "final-numbers"})
      optional_outputs_[port] = Tensor(nullptr, dtype_of<float>(), {count_, *numbers});
  }
  if (const auto* is_masked = find_item<bool>(observations.attributes, "has-action-masks");
      is_masked != nullptr && *is_masked) {
    const Index flags = std::accumulate(parts_.begin(), parts_.end(), Index{0});
    optional_outputs_["action-masks"] = Tensor(nullptr, dtype_of<std::uint8_t>(), {count_, flags});
  }
  expect(!parts_.empty() ||
             (choices_ == 0 && !low_.empty() && std::ranges::equal(low_, high_, std::less_equal())),
         "the attributes of its observations give neither 'choices', nor 'low' and 'high'");
}

void Driver::check_outputs(const Tensor& observations) const {
  test::Shape shape = observations.shape();
  shape[0] = count_;
  for (const auto& [port, tensor] : outputs_) {
    const Tensor wanted = optional_outputs_.contains(port) ? optional_outputs_.at(port)
                          : port.ends_with("observations")
                              ? Tensor(nullptr, observations.dtype(), shape)
                          : port == "rewards" ? Tensor(nullptr, dtype_of<float>(), {count_})
                                              : Tensor(nullptr, dtype_of<std::uint8_t>(), {count_});
    expect(tensor.bytes() != nullptr && tensor.shape() == wanted.shape() &&
               tensor.holds(wanted.dtype()) && tensor.is_dense(),
           "'", port, "' must be dense ", name_of(wanted.dtype()), " of the shape ",
           join(wanted.shape(), "x"));
    expect(!tensor.is_on_device(), "'", port, "' is on a device, and the actions are not");
  }
}

std::int32_t Driver::legal_choice(Index i, Index part, double unit) const {
  if (!outputs_.contains("action-masks")) return static_cast<std::int32_t>(unit * parts_[part]);
  const std::string_view flags =
      row("action-masks", i)
          .substr(std::accumulate(parts_.begin(), parts_.begin() + part, Index{0}));
  std::vector<std::int32_t> legal;
  for (std::int32_t choice = 0; choice < parts_[part]; ++choice) {
    if (flags[choice] != 0) legal.push_back(choice);
  }
  expect(!legal.empty(), "an action mask allows no choice");
  return legal[static_cast<std::size_t>(unit * legal.size())];
}

// Some environments hold an action for several steps, and so reach states that noise would not.
Progress Driver::step(std::optional<std::uint64_t> policy_after_end) {
  constexpr std::array<Index, 4> holds{1, 1, 4, 32};
  const Index width = std::ssize(low_);
  for (Index i = 0; i < count_; ++i) {
    const Index index = policy_ == 0 ? 0 : first_ + i;
    const Index turn = steps_ / holds[index % holds.size()];
    const std::uint64_t policy =
        policy_after_end && steps_ > 0 && has_ended(i) ? *policy_after_end : policy_;
    for (Index j = 0; j < std::ssize(parts_); ++j)
      discrete_[i * parts_.size() + j] = legal_choice(i, j, hashed_unit(policy, index, turn, j));
    for (Index j = 0; j < width && parts_.empty(); ++j) {
      const double low = std::isfinite(low_[j]) ? low_[j] : std::min(high_[j] - 2, -1.0);
      const double high = std::isfinite(high_[j]) ? high_[j] : std::max(low + 2, 1.0);
      continuous_[i * width + j] =
          static_cast<float>(low + (high - low) * hashed_unit(policy, index, turn, j));
    }
  }
  ++steps_;
  const auto written = std::pair{discrete_, continuous_};
  Progress progress = environment_.step();
  expect(written.first == discrete_ && written.second == continuous_, "it writes to its actions");
  return progress;
}

std::string_view Driver::row(const std::string& port, Index i) const {
  const Tensor& batch = output(port);
  const Index bytes = batch.row_bytes();
  return {formats::chars_of(batch) + i * bytes, static_cast<std::size_t>(bytes)};
}

Recording record_episodes(Operation& environment, const Sample& sample,
                          const Conditions& conditions, Communicator& ranks) {
  const std::clock_t start = std::clock();
  const auto [first, count] = share_of(sample, ranks);
  const Index steps = std::min(count_in(sample, "steps"),
                               conditions.most_steps.value_or(count_in(sample, "steps")));
  Driver driver(environment, count, first);

  formats::OwnedData history;
  for (const auto& [port, batch] : driver.outputs()) {
    const Tensor all = history.allocate(batch.dtype(), {count, steps + 1, batch.size() / count});
    std::memset(all.bytes(), 0, count * all.row_bytes());
    history.arrays.emplace_back(port, all.as_part(0, first, count_in(sample, "environments")));
  }
  for (Index step = 0; step <= steps; ++step) {
    if (step > 0) driver.step();
    conditions.check_time(start);
    for (const auto& [port, all] : history.arrays) {
      if (step == 0 && port != "observations") continue;
      const bool is_final = port.starts_with("final-");
      const Tensor& batch = driver.output(port);
      const Index bytes = batch.row_bytes();
      for (Index i = 0; i < count; ++i) {
        if (is_final && !driver.has_ended(i)) continue;
        std::memcpy(all.bytes() + (i * (steps + 1) + step) * bytes, batch.bytes() + i * bytes,
                    bytes);
      }
    }
  }
  Snapshot snapshot{.steps = steps};
  for (const auto& [port, all] : history.arrays)
    snapshot.outputs[port] = gather_copy(ranks, {all}, port);
  return {{snapshot}, true};
}

}  // namespace weft::conformance
