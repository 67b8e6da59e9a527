#include "runs/run.hpp"

#include <algorithm>

#include "files/files.hpp"
#include "runs/agreement.hpp"
#include "runs/checkpoints/resume.hpp"
#include "runs/pipelines/run_steps.hpp"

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
  }
}

/// Without a config, `name` is the operation.
std::vector<Report> run_for_host(const std::optional<Config>& config, std::string name,
                                 const Options& overrides, const Callbacks& callbacks) {
  CallbackSession session(callbacks);
  try {
    const Settings settings(config, overrides);
    const Registry registry = open_registry(settings, session);
    if (config && is_pipeline(*config)) {
      agree_on_task(session.ranks(), "[[step]]");
      return run_pipeline(registry, *config, overrides, session);
    }
    if (config) name = settings.operation();
    agree_on_task(session.ranks(), name);
    return run_operation(registry, describe_operation(registry, name, settings), settings, session);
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

const OperationInfo& describe_operation(const Registry& registry, const std::string& name,
                                        Settings settings) {
  settings.resolve_known(host_options());
  if (const auto& config = settings.config();
      config && find_item<Options>(config->values(), "sweep") != nullptr)
    throw InputError(concat(config->place_of("sweep"), ": a [sweep] table is for `weft bench`"));
  return registry.describe(name, settings.value("backend").get<std::string>());
}

std::vector<Report> run_operation(const Registry& registry, const OperationInfo& operation,
                                  Settings settings, Session& session) {
  inherit_stored_options(operation, settings);
  settings.resolve(all_options(operation));
  return run_steps(registry, {{"", &operation, settings}}, settings, session);
}

std::vector<Report> run_pipeline(const Registry& registry, const Config& config,
                                 const Options& overrides, Session& session) {
  try {
    Settings(std::nullopt, shared_overrides(overrides)).resolve(host_options());
  } catch (const InputError& failure) {
    throw InputError(concat(failure.what(), step_option_hint));
  }
  Settings whole(config, overrides);
  whole.resolve_known(host_options());
  return run_steps(registry, read_steps(registry, config, overrides, session), whole, session);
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
