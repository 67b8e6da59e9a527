#include <weft/operation.hpp>

namespace weft {

double Progress::metric(const std::string& name) const {
  for (const Metric& metric : metrics) {
    if (metric.name == name) return metric.value;
  }
  throw InputError(concat("there is no metric named ", excerpt(name)));
}

Operation::Operation() = default;
Operation::~Operation() = default;

Progress Operation::run(const std::function<void(const Progress&)>& observe) {
  start();
  Progress progress;
  while (!progress.done) {
    progress = step();
    if (observe) observe(progress);
  }
  publish();
  return progress;
}

Tensor& Operation::port(const std::string& name) {
  const Slot& slot = find(name);
  if (slot.is_result && !slot.data->tensor) {
    slot.data->require_made();
    if (!slot.data->arrays.empty()) {
      throw InputError(concat("the output '", name, "' holds named arrays; read them with data(\"",
                              name, "\").array(NAME)"));
    }
  }
  return slot.data != nullptr ? slot.data->tensor : *slot.tensor;
}

Data& Operation::data(const std::string& name) {
  if (!has_data(name)) throw InputError(concat("the port '", name, "' holds only a tensor"));
  return *find(name).data;
}

bool Operation::has_port(const std::string& name) const { return ports_.contains(name); }

void Operation::connect(const std::string& name, Tensor& slot) {
  ports_[name] = {&slot, nullptr, false};
}

void Operation::connect(const std::string& name, Data& slot, bool is_result) {
  ports_[name] = {nullptr, &slot, is_result};
}

bool Operation::has_data(const std::string& name) const { return find(name).data != nullptr; }

const Operation::Slot& Operation::find(const std::string& name) const {
  const auto found = ports_.find(name);
  if (found == ports_.end()) throw InputError(concat("there is no port named ", excerpt(name)));
  return found->second;
}

Progress Transform::step() { return {.done = true, .fraction = 1, .metrics = apply()}; }

}  // namespace weft
