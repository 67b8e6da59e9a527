#include "runs/run.hpp"

#include <algorithm>

#include "files/files.hpp"
#include "runs/agreement.hpp"
#include "runs/batches/batch.hpp"
#include "runs/options/path_text.hpp"
#include "runs/pipelines/run_steps.hpp"
#include "runs/records/repeating.hpp"
#include "runs/reports/results.hpp"
#include "runs/sweeps/run_sweep.hpp"

namespace weft::io {
namespace {

/// A plugin that the user has named must load. A folder may hold other libraries too, so one that
/// is turned down there gets a warning.
void report_rejections(const Registry& registry, const std::vector<std::filesystem::path>& named,
                       Session& session) {
  for (const auto& [library, reason] : registry.rejections()) {
    for (const std::filesystem::path& path : named) {
      if (library == path) throw InputError(concat("--plugin ", path.string(), ": ", reason));
      if (library == path / library.filename())
        session.log(LogLevel::warning, concat(formats::quote(library), " is not used: ", reason));
    }
    // Only WEFT_PLUGIN_PATH can have put a path that is not there into the search.
    if (std::error_code ignored;
        !std::filesystem::exists(std::filesystem::symlink_status(library, ignored)))
      session.log(LogLevel::warning, concat("WEFT_PLUGIN_PATH names ", formats::quote(library),
                                            ", which does not exist"));
  }
}

/// Writes the report of a run that has failed before its steps were known, as when its backend
/// cannot run here.
void report_early_failure(const Request& request, const Error& failure, Session& session) try {
  Settings settings(request.config, request.overrides);
  settings.resolve_known(host_options());
  RunControls controls{.reports_to_stdout = settings.value("report") == Value("-")};
  if (!controls.reports_to_stdout) controls.report_file = settings.path("report");
  if (!settings.is_given("dry-run"))
    Results(controls, [] { return Options(); }, request.operation, session).fail(failure);
} catch (const InputError&) {
  return;  // The first failure is the one to show.
}

std::vector<Report> run_checked(const Registry& registry, const Request& request, const Task& task,
                                const Sweep* sweep, Session& session) {
  const RunControls& controls = task.controls;
  session.begin_run(controls);
  const auto options = [&] {
    if (sweep == nullptr) return recorded_options(task.steps, task.whole, controls, path_as_used);
    return sweep->recorded_options([](const std::filesystem::path& own) {
      return [own](const std::filesystem::path& path) {
        const std::filesystem::path inner = part_below(own, path);
        return path_as_used(inner.empty() ? path : own.parent_path() / inner);
      };
    });
  };
  const bool has_items = sweep != nullptr || Batch::is_in(task.steps, controls);
  Results results(controls, options, has_items ? "" : request.operation, session);
  Fingerprints fingerprints;
  const RunContext run{.registry = registry,
                       .whole = task.whole,
                       .fingerprints = fingerprints,
                       .controls = controls,
                       .needs_metrics = controls.has_report() || session.keeps_reports(),
                       .after_path_checks = [&] { results.trust_path(); }};
  std::optional<Report> last;
  const ReportSink sink = [&](Index item, std::vector<Report> reports) {
    if (!has_items && !reports.empty()) last = reports.back();
    results.add(item, std::move(reports));
  };
  try {
    compare_with_record(run, task.steps, request.overrides, session);
    if (sweep != nullptr) {
      run_sweep(run, *sweep, session, sink);
    } else {
      run_task(run, task, session, sink);
    }
  } catch (const std::exception& failure) {
    // A rank that has run out of time may have reached this one as an Error.
    const bool is_stop = dynamic_cast<const Stopped*>(&failure) != nullptr;
    if (is_stop ? session.time_limit()->has_expired()
                : std::string_view(failure.what()).ends_with(OutOfTime().what())) {
      results.fail(OutOfTime());
      throw OutOfTime();
    }
    results.fail(failure);
    throw;
  }
  std::vector<Report> reports = results.finish();
  if (last) session.finished(*last);
  return reports;
}

/// Without a config, `name` is the operation.
std::vector<Report> run_for_host(const std::optional<Config>& config, std::string name,
                                 const Options& overrides, const Callbacks& callbacks) {
  CallbackSession session(callbacks);
  try {
    const Settings settings(config, overrides);
    const Registry registry = open_registry(settings, session);
    if (config) name = is_pipeline(*config) ? "" : settings.operation();
    agree_on_task(session.ranks(), name.empty() ? "[[step]]" : name);
    return run_request(registry, {config, name, overrides}, session);
  } catch (const std::exception& failure) {
    // Otherwise the other ranks would wait for this one for ever.
    const bool is_bad_input = dynamic_cast<const InputError*>(&failure) != nullptr;
    session.ranks().fail(is_bad_input ? WEFT_BAD_INPUT : WEFT_FAILED, failure.what());
    throw;
  }
}

}  // namespace

Registry open_registry(Settings settings, Session& session) {
  std::vector<OptionInfo> needed = host_options();
  std::erase_if(needed, [](const OptionInfo& option) {
    return option.name != "backend" && option.name != "plugin";
  });
  settings.resolve_known(needed);
  const std::vector<std::filesystem::path> named = settings.paths("plugin");
  Registry registry(plugin_search_path(named));
  session.join(registry.connect(settings.value("backend").get<std::string>()));
  report_rejections(registry, named, session);
  return registry;
}

std::vector<Report> run_request(const Registry& registry, const Request& request,
                                Session& session) {
  std::optional<Sweep> sweep;
  std::optional<Task> task;
  try {
    task = Axes::are_in(request) ? sweep.emplace(registry, request, session).first_task()
                                 : read_task(registry, request, "", &session);
  } catch (const Error& failure) {
    report_early_failure(request, failure, session);
    throw;
  }
  return run_checked(registry, request, *task, sweep ? &*sweep : nullptr, session);
}

std::vector<Report> run(const std::string& operation, const Options& options,
                        const Callbacks& callbacks) {
  return run_for_host(std::nullopt, operation, options, callbacks);
}

std::vector<Report> run_config(const std::filesystem::path& config, const Options& overrides,
                               const Callbacks& callbacks) {
  return run_for_host(read_config(config), "", overrides, callbacks);
}

}  // namespace weft::io
