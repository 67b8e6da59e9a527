#include "runs/jobs/job.hpp"

#include <weft/gather.hpp>
#include <weft/stopwatch.hpp>
#include <weft/system.hpp>

#include <list>

#include "runs/agreement.hpp"
#include "runs/folders/bake.hpp"
#include "runs/jobs/output_writer.hpp"
#include "runs/options/file_flags.hpp"
#include "runs/report.hpp"

namespace weft::io {
namespace {

Placement requested_placement(const Settings& settings, Session& session) {
  Placement placement = placement_from(settings);
  placement.communicator = session.shared_ranks();
  placement.log = session.logger();
  placement.work = Work();
  return placement;
}

Options agreed_options(const OperationInfo& operation, const Settings& settings,
                       Communicator& ranks) {
  Options options;
  for (const OptionInfo& option : operation.options)
    options.emplace_back(option.name, settings.value(option.name));
  agree_on_options(ranks, options);
  for (const OptionInfo& flag : file_flags(operation))
    agree_on_value(ranks, "--" + flag.name, settings.value(flag.name));
  agree_on_value(ranks, "--repeat", settings.value("repeat"));
  return options;
}

/// Only rank 0 uses the outputs' paths, but their forms and formats decide what the ranks exchange.
void agree_on_outputs(Communicator& ranks, const std::vector<Output>& outputs) {
  Options formats;
  for (const Output& output : outputs) {
    formats.emplace_back(output.port.name, output.format->name);
  }
  agree_on_value(ranks, "their outputs or the outputs' formats", formats);
}

}  // namespace

Job::Job(const Registry& registry, const OperationInfo& operation, const Settings& settings,
         Session& session)
    : registry_(registry),
      info_(operation),
      session_(session),
      ranks_(session.ranks()),
      requested_(requested_placement(settings, session)),
      is_placed_by_size_(registry.chooses_by_size(operation.name, requested_)),
      placement_(registry.place_together(operation.name, requested_)),
      options_(agreed_options(operation, settings, ranks_)),
      operation_(registry.create(operation.name, options_, placement_)),
      meshes_(operation, settings, *operation_, ranks_) {}

std::map<std::string, Data> Job::read_ahead(const Settings& settings) {
  // A wrong output is refused before any file is read.
  if (!info_.bakes()) choose_outputs(info_, settings, *operation_);
  return io::read_ahead(info_, settings, file_options(settings), ranks_, files_);
}

Work Job::estimate(const std::map<std::string, Data>& inputs) const {
  return registry_.estimate(info_.name, options_, inputs);
}

void Job::place(const std::optional<Work>& work) {
  requested_.work = work;
  const Placement placed =
      registry_.place_together(info_.name, is_placed_by_size_ ? requested_ : placement_);
  if (placed.backend == placement_.backend) return;
  std::unique_ptr<Operation> moved = registry_.create(info_.name, options_, placed);
  for (const PortInfo& port : info_.ports) moved->data(port.name) = operation_->data(port.name);
  operation_ = std::move(moved);
  placement_ = placed;
}

// Ranks pass their parts of an output to each other in host memory.
bool Job::reads_device_of(const Job& producer, const std::string& port) const {
  const weft_stream* stream = stream_of(*operation_);
  if (stream == nullptr || ranks_.ranks() > 1 || &backend() != &producer.backend() ||
      placement_.device != producer.placement_.device)
    return false;
  const auto& ports = registry_.describe(info_.name, placement_.backend).ports;
  const auto found = std::ranges::find(ports, port, &PortInfo::name);
  return found != ports.end() && (found->devices & devices_of(stream->device.type)) != 0;
}

// The threads for files start from the caller's, and so can use only the cores that it may.
int Job::host_threads() const {
  if (requested_.threads > 0) return runs_on_host() ? placement_.threads : requested_.threads;
  const int share = runs_on_host() ? placement_.threads : ranks_.cores();
  return share > 0 ? std::min(share, usable_cores()) : usable_cores();
}

void Job::check_outputs(const Settings& settings) {
  if (info_.bakes()) {
    check_folder(registry_, info_, settings, ranks_);
    return;
  }
  for (const Output& output : choose_outputs(info_, settings, *operation_)) {
    if (ranks_.rank() == 0) const formats::OutputFile write_check(output.path);
  }
}

Report Job::run(const Settings& settings, GivenInputs given,
                std::map<std::string, KeptOutput>& kept) {
  session_.begin_task();
  if (info_.bakes()) {
    const auto inputs = bind(settings, given);
    Report report = blank_report();
    bake(registry_, *operation_, info_, settings, report, session_);
    finish(report);
    session_.flush();
    return report;
  }
  const std::vector<Output> outputs = choose_outputs(info_, settings, *operation_);
  for (const auto& [port, output] : kept) operation_->data(port).is_wanted = true;
  agree_on_outputs(ranks_, outputs);
  BoundInputs inputs = bind(settings, given);
  for (const auto& [port, output] : kept) {
    operation_->data(port).stays_on_device =
        output.may_stay_on_device && !inputs.pictures.rescales_outputs();
  }
  // The writers are destroyed in reverse order, so that the one that made a shared folder can
  // remove it.
  std::list<OutputWriter> writers;
  for (const Output& output : outputs)
    writers.emplace_front(output, file_options(settings), ranks_);
  std::vector<double> seconds(settings.value("repeat").get<Index>());
  Report report = time_runs(seconds, [&] {
    inputs.pictures.finish_outputs();
    for (auto& [port, output] : kept) {
      if (operation_->data(port).is_on_device()) output.take(operation_, port, given.data, ranks_);
    }
    for (OutputWriter& writer : writers) {
      const Data& data = operation_->data(writer.port());
      const bool has_stayed = data.stays_on_device && data.is_on_device();
      writer.collect(has_stayed ? kept.at(writer.port()).on_host() : data);
    }
  });
  // Copies in host memory are no part of the time.
  for (auto& [port, output] : kept) {
    if (!operation_->data(port).is_on_device()) output.take(operation_, port, given.data, ranks_);
  }
  for (OutputWriter& writer : writers) writer.encode();
  session_.flush();  // Not earlier, so that a refusal is the only line.
  for (OutputWriter& writer : writers) writer.write(session_);
  return report;
}

// The operation makes the outputs that the config names, or else its first.
Report Job::measure(const Settings& settings, const InMemory& given, std::span<double> seconds) {
  session_.begin_task();
  if (info_.bakes()) {
    for (const PortInfo& port : info_.ports)
      operation_->data(port.name).is_wanted = is_written(port, settings);
  } else if (choose_outputs(info_, settings, *operation_).empty()) {
    const auto first = std::ranges::find(info_.ports, PortRole::output, &PortInfo::role);
    if (first != info_.ports.end()) operation_->data(first->name).is_wanted = true;
  }
  GivenInputs on_host{given};
  const auto inputs = bind(settings, on_host);
  Report report = time_runs(seconds, [] {});
  session_.flush();
  return report;
}

formats::FileOptions Job::file_options(const Settings& settings) const {
  formats::FileOptions options = file_options_from(info_, settings);
  options.threads = host_threads();
  options.note = [this](const std::string& message) { session_.log(LogLevel::note, message); };
  return options;
}

Job::BoundInputs Job::bind(const Settings& settings, GivenInputs& given) {
  const formats::FileOptions options = file_options(settings);
  std::vector<formats::Input> files =
      bind_inputs(info_, settings, options, *operation_, session_, files_);
  for (const auto& [port, data] : given.data) operation_->data(port) = data;
  for (const std::string& port : PreparedPictures::needed_on_host(info_, *operation_, options))
    operation_->data(port) = given.data[port] = given.on_host(port);
  require_mask_for_labels(info_, *operation_, options);
  input_size_ = 0;
  for (const PortInfo& port : info_.ports) {
    if (input_size_ == 0 && port.role != PortRole::output)
      input_size_ = operation_->port(port.name).size();
  }
  return {std::move(files), PreparedPictures(info_, *operation_, options, given.extremes)};
}

Report Job::time_runs(std::span<double> seconds, const std::function<void()>& collect) {
  const std::unique_lock device = session_.lock_device();
  Report report = blank_report();
  for (double done = 0; double& run : seconds) {
    const auto show = [&](const Progress& progress) {
      session_.progress(info_.name,
                        (done + progress.fraction) / static_cast<double>(seconds.size()), progress);
    };
    barrier(ranks_);
    const Stopwatch stopwatch;
    report.metrics = operation_->run(show).metrics;
    collect();
    run = stopwatch.seconds();
    ++done;
  }
  barrier(ranks_);  // Nothing is written unless every rank has come this far.
  report.seconds = median({seconds.begin(), seconds.end()});
  finish(report);
  return report;
}

/// Adds what the operation says about its last run.
void Job::finish(Report& report) {
  if (const auto* solver = dynamic_cast<const Solver*>(operation_.get()))
    report.converged = solver->converged();
  set_device_usage(report, *operation_);
  if (!report.fallbacks.empty()) session_.log(LogLevel::note, join(report.fallbacks, "; "));
}

Report Job::blank_report() const {
  return {info_.name, placement_.backend, placement_.threads, ranks_.ranks(), 0, {}};
}

}  // namespace weft::io
