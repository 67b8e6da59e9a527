#include "runs/jobs/job.hpp"

#include <weft/gather.hpp>
#include <weft/stopwatch.hpp>
#include <weft/system.hpp>

#include <list>

#include "formats/originals.hpp"
#include "runs/agreement.hpp"
#include "runs/folders/bake.hpp"
#include "runs/jobs/output_writer.hpp"
#include "runs/options/file_flags.hpp"

namespace weft::io {
namespace {

Placement place(const Registry& registry, const std::string& operation, const Settings& settings,
                Session& session) {
  Placement placement = placement_from(settings);
  placement.communicator = session.shared_ranks();
  placement.log = session.logger();
  return registry.place(operation, placement);
}

/// The threads for files start from the caller's, and so can use only the cores that it may.
int threads_for_files(const Placement& placement, bool runs_on_host, int requested) {
  if (requested > 0) return runs_on_host ? placement.threads : requested;
  const int share = runs_on_host ? placement.threads : placement.communicator->cores();
  return share > 0 ? std::min(share, usable_cores()) : usable_cores();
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

std::optional<bool> convergence_of(const Operation& operation) {
  const auto* solver = dynamic_cast<const Solver*>(&operation);
  return solver != nullptr ? std::optional(solver->converged()) : std::nullopt;
}

/// Copies the whole output to every rank, since it may be a view of an input that is about to be
/// freed.
formats::OwnedData whole_copy(const Data& parts, Communicator& ranks) {
  formats::OwnedData copy;
  static_cast<Data&>(copy) = parts;
  copy.memory.push_back(formats::find_original(parts));
  const auto complete = [&](Tensor& tensor) {
    if (!tensor) return;
    if (tensor.raw().device.type != WEFT_DEVICE_CPU)
      throw Error("the operation left an output on its device");
    std::vector<std::byte> storage;
    const Tensor whole = gather(ranks, tensor, storage);
    tensor = copy.allocate(tensor.dtype(),
                           {tensor.raw().global_shape, tensor.raw().global_shape + tensor.ndim()});
    if (ranks.rank() == 0) pack(whole, tensor.bytes());
    broadcast(ranks, std::span(tensor.bytes(), tensor.shape(0) * tensor.row_bytes()));
  };
  complete(copy.tensor);
  for (auto& [name, array] : copy.arrays) complete(array);
  return copy;
}

}  // namespace

Job::Job(const Registry& registry, const OperationInfo& operation, const Settings& settings,
         Session& session)
    : registry_(registry),
      info_(operation),
      session_(session),
      ranks_(session.ranks()),
      placement_(place(registry, operation.name, settings, session)),
      runs_on_host_(registry.choose(operation.name, placement_.backend).family() == "cpu"),
      host_threads_(threads_for_files(placement_, runs_on_host_, placement_from(settings).threads)),
      operation_(
          registry.create(operation.name, agreed_options(operation, settings, ranks_), placement_)),
      meshes_(operation, settings, *operation_, ranks_) {}

void Job::check_outputs(const Settings& settings) {
  if (info_.bakes()) {
    check_folder(registry_, info_, settings, ranks_);
    return;
  }
  for (const Output& output : choose_outputs(info_, settings, *operation_)) {
    if (ranks_.rank() == 0) const formats::OutputFile write_check(output.path);
  }
}

Report Job::run(const Settings& settings, const InMemory& given, InMemory& kept) {
  session_.begin_task();
  if (info_.bakes()) {
    const auto inputs = bind(settings, given);
    Report report = blank_report();
    bake(registry_, *operation_, info_, settings, report, session_);
    report.converged = convergence_of(*operation_);
    return report;
  }
  const std::vector<Output> outputs = choose_outputs(info_, settings, *operation_);
  for (const auto& [port, data] : kept) operation_->data(port).is_wanted = true;
  agree_on_outputs(ranks_, outputs);
  BoundInputs inputs = bind(settings, given);
  // The writers are destroyed in reverse order, so that the one that made a shared folder can
  // remove it.
  std::list<OutputWriter> writers;
  for (const Output& output : outputs)
    writers.emplace_front(output, file_options(settings), ranks_);
  std::vector<double> seconds(settings.value("repeat").get<Index>());
  Report report = time_runs(seconds, [&] {
    inputs.pictures.finish_outputs();
    for (OutputWriter& writer : writers) writer.collect(operation_->data(writer.port()));
  });
  for (auto& [port, data] : kept) data = whole_copy(operation_->data(port), ranks_);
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
  const auto inputs = bind(settings, given);
  Report report = time_runs(seconds, [] {});
  session_.flush();
  return report;
}

formats::FileOptions Job::file_options(const Settings& settings) const {
  formats::FileOptions options = file_options_from(info_, settings);
  options.threads = host_threads_;
  options.note = [this](const std::string& message) { session_.log(LogLevel::note, message); };
  return options;
}

Job::BoundInputs Job::bind(const Settings& settings, const InMemory& given) {
  const formats::FileOptions options = file_options(settings);
  std::vector<formats::Input> files =
      bind_inputs(info_, settings, options, *operation_, session_, pictures_);
  for (const auto& [port, data] : given) operation_->data(port) = data;
  require_mask_for_labels(info_, *operation_, options);
  input_size_ = 0;
  for (const PortInfo& port : info_.ports) {
    if (input_size_ == 0 && port.role != PortRole::output)
      input_size_ = operation_->port(port.name).size();
  }
  return {std::move(files), PreparedPictures(info_, *operation_, options)};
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
  report.converged = convergence_of(*operation_);
  return report;
}

Report Job::blank_report() const {
  return {info_.name, placement_.backend, placement_.threads, ranks_.ranks(), 0, {}};
}

}  // namespace weft::io
