#include "runs/pipelines/pipeline.hpp"

#include <algorithm>
#include <set>

#include "runs/report.hpp"

namespace weft::io {
namespace {

/// A guess at a step's output: a tensor with the size of the largest input, but with no memory.
Tensor like_largest(const std::map<std::string, Data>& inputs) {
  Tensor largest;
  for (const auto& [port, data] : inputs) {
    Index size = 0;
    for (const Tensor& tensor : data.tensors()) size += tensor.size();
    if (size <= largest.size()) continue;
    largest = Tensor(nullptr, data.tensors()[0].dtype(),
                     data.tensor ? data.tensor.shape() : std::vector{size});
  }
  return largest;
}

Data as_input(const PortInfo& port, const Tensor& tensor) {
  if (tensor && has_named_arrays(port.kind)) return {.arrays = {{"", tensor}}};
  return {.tensor = tensor};
}

/// The outputs of one step that later ones read, by port name.
using KeptOutputs = std::map<std::string, KeptOutput>;

/// The inputs that a step takes from the `outputs` of earlier ones, which must outlive them.
/// `on_device` has the links whose two steps share a device.
GivenInputs linked_inputs(const Step& step, const formats::FileOptions& options,
                          std::vector<KeptOutputs>& outputs,
                          const std::set<const Link*>& on_device) {
  const auto convert = [&outputs, options](const Link& link, bool takes_device_memory) {
    return prefixing_errors(concat("the input '", link.to.name, "': "), [&] {
      return outputs[link.step][link.from.name].converted(link.from.kind, link.to.kind, options,
                                                          takes_device_memory);
    });
  };
  GivenInputs inputs;
  inputs.on_host = [&step, convert](const std::string& port) {
    const auto is_into_port = [&](const Link& link) { return link.to.name == port; };
    return convert(*std::ranges::find_if(step.links, is_into_port), false);
  };
  for (const Link& link : step.links) {
    const Data& data = inputs.data[link.to.name] = convert(link, on_device.contains(&link));
    if (link.to.kind == PortKind::image && data.is_on_device() &&
        data.tensor.dtype().code == WEFT_FLOAT)
      inputs.extremes[link.to.name] = outputs[link.step][link.from.name].extremes();
  }
  return inputs;
}

}  // namespace

Pipeline::Pipeline(const Registry& registry, const std::vector<Step>& steps, Session& session)
    : session_(session) {
  for (const Step& step : steps) {
    check_stop();
    jobs_.push_back(in_step(step.name, [&] {
      return std::make_unique<Job>(registry, *step.operation, step.settings, session);
    }));
  }
}

void Pipeline::check_outputs(const std::vector<Step>& steps) {
  for (std::size_t i = 0; i < steps.size(); ++i)
    in_step(steps[i].name, [&] { jobs_[i]->check_outputs(steps[i].settings); });
}

void Pipeline::choose_backends(const std::vector<Step>& steps, std::optional<double> batch_size) {
  // If one step has a device anyway, the others join it.
  const auto has_device = [](const auto& job) { return job->backend().has_overhead(); };
  std::optional<Work> work;
  if (std::ranges::any_of(jobs_, &Job::is_placed_by_size) &&
      std::ranges::none_of(jobs_, has_device))
    work.emplace().add(estimate(steps, !batch_size), batch_size.value_or(1));
  for (std::size_t i = 0; i < steps.size(); ++i)
    in_step(steps[i].name, [&] { jobs_[i]->place(work); });
}

// A later step keeps the files that it has read ahead only if no step can have changed them by
// then, and only while they take little memory.
Work Pipeline::estimate(const std::vector<Step>& steps, bool keeps_files) {
  constexpr double most_kept_bytes = 512 << 20;
  Work total;
  double bytes_read = 0;
  std::vector<Tensor> outputs;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    Job& job = *jobs_[i];
    auto inputs = in_step(step.name, [&] { return job.read_ahead(step.settings); });
    for (const Link& link : step.links)
      inputs[link.to.name] = as_input(link.to, outputs[link.step]);
    for (const std::string& key : step.read_keys()) {
      // A file that does not exist yet is taken for the last step's output.
      const std::vector<PortInfo> forms = forms_of(*step.operation, key);
      const auto is_read = [&](const PortInfo& form) { return inputs.contains(form.name); };
      if (i > 0 && std::ranges::none_of(forms, is_read))
        inputs[key] = as_input(forms[0], outputs.back());
    }
    outputs.push_back(like_largest(inputs));
    const Work work = job.estimate(inputs);
    if (job.is_placed_by_size())
      total.add(work, static_cast<double>(step.settings.value("repeat").get<Index>()));

    for (const auto& [port, data] : inputs) {
      for (const Tensor& tensor : data.tensors())
        bytes_read += static_cast<double>(tensor.shape(0) * tensor.row_bytes());
    }
    if (!keeps_files || (i > 0 && bytes_read > most_kept_bytes)) job.forget_files();
    keeps_files &= step.written_keys().empty();
  }
  return total;
}

std::vector<Report> Pipeline::run(const std::vector<Step>& steps, bool is_last) {
  std::vector<KeptOutputs> outputs(steps.size());
  std::vector<std::size_t> last_reader(steps.size());
  std::set<const Link*> on_device;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    for (const Link& link : steps[i].links) {
      if (jobs_[i]->reads_device_of(*jobs_[link.step], link.to.name)) on_device.insert(&link);
      outputs[link.step][link.from.name].may_stay_on_device |= on_device.contains(&link);
      last_reader[link.step] = i;
    }
  }
  std::vector<Report> reports;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    reports.push_back(in_step(steps[i].name, [&] {
      const Settings& settings = steps[i].settings;
      GivenInputs inputs;
      if (!steps[i].links.empty()) {
        const std::unique_lock device = session_.lock_device();  // A conversion may use it.
        inputs = linked_inputs(steps[i], jobs_[i]->file_options(settings), outputs, on_device);
      }
      return jobs_[i]->run(settings, std::move(inputs), outputs[i]);
    }));
    reports.back().step = steps[i].name;
    // A conversion or a download counts for the step whose output it is.
    for (const Link& link : steps[i].links) {
      if (const Operation* producer = outputs[link.step][link.from.name].producer())
        set_device_usage(reports[link.step], *producer);
    }
    has_written_ |= !steps[i].written_keys().empty();
    for (const Link& link : steps[i].links) {
      if (last_reader[link.step] == i) outputs[link.step].clear();
    }
    if (is_last) jobs_[i].reset();
    if (is_last && i + 1 < steps.size()) session_.finished(reports.back());
  }
  return reports;
}

}  // namespace weft::io
