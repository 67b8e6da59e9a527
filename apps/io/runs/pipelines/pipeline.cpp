#include "runs/pipelines/pipeline.hpp"

#include <algorithm>
#include <set>

#include "runs/pipelines/resuming.hpp"
#include "runs/pipelines/step_run.hpp"
#include "runs/records/output_record.hpp"
#include "runs/reports/report.hpp"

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

Pipeline::Pipeline(const RunContext& run, const std::vector<Step>& steps, Session& session)
    : run_(run), session_(session) {
  for (const Step& step : steps) {
    check_stop();
    jobs_.push_back(in_step(step.name, [&] {
      return std::make_unique<Job>(run.registry, *step.operation, step.settings, session);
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

/// One run of all steps, on one set of files.
class Pipeline::Pass {
 public:
  Pass(Pipeline& pipeline, const std::vector<Step>& steps, bool is_last,
       std::vector<Report>& reports)
      : pipeline_(pipeline),
        run_(pipeline.run_),
        session_(pipeline.session_),
        steps_(steps),
        is_last_(is_last),
        reports_(reports),
        states_(steps.size()),
        outputs_(steps.size()) {
    const auto& jobs = pipeline.jobs_;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      for (const Link& link : steps[i].links) {
        if (jobs[i]->reads_device_of(*jobs[link.step], link.to.name)) on_device_.insert(&link);
        outputs_[link.step][link.from.name].may_stay_on_device |= on_device_.contains(&link);
        states_[link.step].last_reader = i;
      }
    }
  }

  void run() {
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      states_[i].report = reports_.size();
      if (auto earlier = report_if_up_to_date(run_, steps_, i, session_.ranks())) {
        reports_.push_back(std::move(*earlier));
      } else {
        run_sources_of(i);
        reports_.push_back({.step = steps_[i].name, .status = Status::interrupted, .fraction = 0});
        run_one(steps_, i, reports_.back());
        pipeline_.has_written_ |= !steps_[i].written_keys().empty();
      }
      for (const Link& link : steps_[i].links) {
        if (states_[link.step].last_reader == i) outputs_[link.step].clear();
      }
      if (is_last_ && !run_.is_in_sweep && i + 1 < steps_.size())
        session_.finished(reports_.back());
    }
  }

 private:
  struct State {
    std::size_t last_reader = 0;
    std::size_t report = 0;  // Its place in the list.
    bool has_run = false;
  };

  /// A step that was up to date runs after all if a later one needs its data. It writes no file
  /// then, and resumes its folder if it has one with a checkpoint.
  void run_sources_of(std::size_t reader) {
    const auto has_run = [&](const Link& link) { return states_[link.step].has_run; };
    if (std::ranges::all_of(steps_[reader].links, has_run)) return;
    for (const std::size_t source : sources_of(steps_, reader)) {
      if (source == reader || states_[source].has_run) continue;
      for (const StepInput& input : inputs_of(steps_, source)) {
        if (!has_been_replaced(run_, steps_, input)) continue;
        throw InputError(
            concat("step '", steps_[reader].name, "' needs the data of step '", steps_[source].name,
                   "', whose input ", formats::quote(input.path),
                   " has been replaced since; let it read the file in place of the @"));
      }
      std::vector<Step> steps = steps_;
      const OperationInfo& operation = *steps[source].operation;
      if (!operation.bakes() || !has_checkpoint(operation))
        steps[source] = steps[source].without_outputs();
      Report unused;
      run_one(steps, source, unused);
    }
  }

  void run_one(const std::vector<Step>& steps, std::size_t i, Report& report) {
    const Step& step = steps_[i];
    Job& job = *pipeline_.jobs_[i];
    const auto make_inputs = [&] {
      if (step.links.empty()) return GivenInputs();
      const std::unique_lock device = session_.lock_device();  // A conversion may use it.
      return linked_inputs(step, job.file_options(step.settings), outputs_, on_device_);
    };
    in_step(step.name,
            [&] { run_step(run_, steps, i, job, make_inputs, outputs_[i], report, session_); });
    states_[i].has_run = true;
    // A conversion or a download counts for the step whose output it is.
    for (const Link& link : step.links) {
      if (const Operation* producer = outputs_[link.step][link.from.name].producer())
        set_device_usage(reports_[states_[link.step].report], *producer);
    }
    if (is_last_) pipeline_.jobs_[i].reset();
  }

  Pipeline& pipeline_;
  const RunContext& run_;
  Session& session_;
  const std::vector<Step>& steps_;
  bool is_last_;
  std::vector<Report>& reports_;
  std::vector<State> states_;
  std::vector<KeptOutputs> outputs_;
  std::set<const Link*> on_device_;
};

void Pipeline::run(const std::vector<Step>& steps, bool is_last, std::vector<Report>& reports) {
  Pass(*this, steps, is_last, reports).run();
}

}  // namespace weft::io
