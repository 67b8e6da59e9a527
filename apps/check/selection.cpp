#include "check/selection.hpp"

#include <exception>
#include <map>

#include "check/laws/laws.hpp"
#include "runs/options/settings.hpp"

namespace weft::conformance {
namespace {

namespace fs = std::filesystem;

/// A library that is named comes first. For liboperations_NAME_FAMILY.so, the same plugin's
/// libraries for the other families follow from its folder, so that any backend can run it.
std::vector<fs::path> search_path_for(const Request& request) {
  std::vector<fs::path> first;
  if (request.names_library()) {
    const fs::path library = first.emplace_back(request.subject);
    const auto without_family = [](const fs::path& path) {
      const std::string name = path.filename();
      return name.substr(0, name.rfind('_'));
    };
    if (without_family(library).starts_with("liboperations_")) {
      std::error_code ignored;
      for (const auto& entry : fs::directory_iterator(absolute(library).parent_path(), ignored)) {
        if (entry.path().extension() == ".so" && without_family(entry) == without_family(library))
          first.push_back(entry);
      }
    }
  }
  first.insert(first.end(), request.plugins.begin(), request.plugins.end());
  return plugin_search_path(first);
}

/// Null if the subject is no library's name, as mpi+omp is not. A backend's name wins.
const PluginLibrary* library_named(const Registry& registry, const Request& request) {
  if (!request.names_library()) {
    if (const Backend* backend = registry.find(request.subject)) return &backend->library();
  }
  for (const auto& library : registry.libraries()) {
    const std::string name =
        request.names_library() ? library->path().string() : library->index().name;
    if (name == request.subject) return library.get();
  }
  if (!request.names_library()) return nullptr;
  for (const auto& [library, reason] : registry.rejections()) {
    if (library == request.subject) throw Error(concat(request.subject, ": ", reason));
  }
  throw InputError(concat(request.subject, " is no library; to search a folder, add --plugin"));
}

std::vector<std::string> operations_on(const Registry& registry, const Backend& backend) {
  std::vector<std::string> names;
  for (const std::string& name : registry.operation_names()) {
    if (registry.provider(name, backend) != nullptr) names.push_back(name);
  }
  return names;
}

/// The backend that does the work for a name such as `auto` or `mpi+omp`. The registry chooses it
/// for one operation at a time, so this tries an operation of each backend, the best first.
const Backend& worker_for(const Registry& registry, const std::string& name) {
  const Backend* named = registry.find(name);
  std::exception_ptr first_failure;
  for (const auto& backend : registry.backends()) {
    if (named != nullptr && !named->connects() && named != backend.get()) continue;
    const std::vector<std::string> operations = operations_on(registry, *backend);
    try {
      if (!operations.empty()) return registry.choose(operations.front(), name);
    } catch (const Error&) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  if (first_failure) std::rethrow_exception(first_failure);
  throw Error(concat("'", name, "' offers nothing to check"));
}

const PluginLibrary* built_for(const Registry& registry, const std::string& plugin,
                               const Backend& backend) {
  for (const auto& library : registry.libraries()) {
    const PluginIndex& index = library->index();
    if (index.name == plugin && !index.family.empty() && index.family == backend.family())
      return library.get();
  }
  return nullptr;
}

/// The best usable backend that runs the library, or for a plugin's name, any of its libraries.
const Backend& best_backend_for(const Registry& registry, const Request& request,
                                const PluginLibrary& named) {
  std::vector<std::string> reasons;
  for (const auto& backend : registry.backends()) {
    const PluginLibrary* library = built_for(registry, named.index().name, *backend);
    if (library == nullptr || (request.names_library() && library != &named)) continue;
    if (backend->probe().usable) return *backend;
    reasons.push_back(backend->name() + ": " + backend->probe().reason);
  }
  if (reasons.empty()) {
    reasons.push_back(concat("none of the family ", named.index().family, " is installed"));
  }
  throw Error(
      concat("no backend can run '", request.subject, "' here (", join(reasons, "; "), ")"));
}

}  // namespace

Selection::Selection(const Request& request) : registry(search_path_for(request)) {
  const PluginLibrary* named = library_named(registry, request);
  if (named != nullptr && !named->index().family.empty()) {
    select_plugin(request, *named);
  } else if (request.names_backend && named != nullptr) {
    throw InputError(concat("'", request.subject, "' is a backend itself; leave out -b"));
  } else if (request.names_backend) {
    throw InputError(concat("no plugin '", request.subject,
                            "' is installed; name its folder with --plugin, or see `weft doctor`"));
  } else {
    select_backend(named != nullptr ? named->index().name : request.subject);
  }
  select_cases(request, named);
}

void Selection::select_backend(const std::string& name) {
  backend_name = name;
  backend = &worker_for(registry, name);
  operations = operations_on(registry, *backend);
}

void Selection::select_plugin(const Request& request, const PluginLibrary& named) {
  const PluginIndex& index = named.index();
  if (index.operations.empty()) throw Error(concat("'", index.name, "' offers nothing to check"));
  backend_name = request.placement.backend;
  if (backend_name == "auto") backend_name = best_backend_for(registry, request, named).name();
  backend = &registry.choose(index.operations.front(), backend_name);
  plugin = built_for(registry, index.name, *backend);
  if (plugin == nullptr) {
    throw InputError(
        concat("'", index.name, "' is not built for the backend '", backend->name(), "'"));
  }
  operations = plugin->index().operations;
  for (const std::string& operation : operations) {
    const PluginLibrary* provider = registry.provider(operation, *backend);
    if (provider == plugin) continue;
    throw InputError(concat("on '", backend->name(), "', the operation '", operation,
                            "' comes from ", provider->path().string(), ", and not from ",
                            plugin->path().string()));
  }
}

Cases Selection::laws_of_configs(const Request& request) const {
  Cases laws;
  for (const fs::path& path : request.configs) {
    const io::Config config = io::read_config(path);
    for (const char* table : {"step", "sweep"}) {
      if (config.find(table) == nullptr) continue;
      throw InputError(concat(config.place_of(table), ": the laws take one job, and no '", table,
                              "'; give each operation a config of its own"));
    }
    const std::string operation = io::Settings(config, request.overrides).operation();
    if (is_internal(operation) || std::ranges::count(operations, operation) == 0) {
      std::vector<std::string> listed = operations;
      std::erase_if(listed, is_internal);
      throw InputError(concat(config.place_of("operation"), ": '", request.subject,
                              "' has no operation ", excerpt(operation), "; it has ",
                              join(listed)));
    }
    const SampleReader read = [this, path, &request](const Placement& placement) {
      return read_sample(registry, path, request.overrides, placement);
    };
    const bool is_first = std::ranges::count(laws, operation, &Case::operation) == 0;
    const Cases own = law_cases(registry.provider(operation, *backend)->describe(operation), read,
                                is_first ? "" : ", with " + path.string());
    laws.insert(laws.end(), own.begin(), own.end());
  }
  return laws;
}

// The laws come last, since they change how later cases in the same process get memory and threads.
void Selection::select_cases(const Request& request, const PluginLibrary* named) {
  std::map<std::string, Cases> by_operation;
  for (const std::string& operation : operations) {
    if (!is_internal(operation)) by_operation[operation] = generic_cases(operation);
  }
  for (const Case& one : registered_cases()) {
    if (plugin == nullptr || one.kind == CaseKind::precondition || plugin->has(one.operation))
      by_operation[one.operation].push_back(one);
  }
  const Cases configured = laws_of_configs(request);
  for (const Case& one : configured) by_operation[one.operation].push_back(one);
  const PluginLibrary* checked = plugin != nullptr ? plugin : named;
  for (auto& [operation, own] : by_operation) {
    if (checked != nullptr && checked->has(operation) && !is_internal(operation) &&
        std::ranges::count(configured, operation, &Case::operation) == 0) {
      std::ranges::copy(law_cases(checked->describe(operation), {}, ""), std::back_inserter(own));
    }
    cases.insert(cases.end(), own.begin(), own.end());
  }
}

}  // namespace weft::conformance
