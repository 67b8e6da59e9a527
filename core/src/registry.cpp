#include <weft/registry.hpp>

#include <weft/options.hpp>
#include <weft/system.hpp>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <sstream>

#include "services.hpp"

namespace weft {
namespace {

namespace fs = std::filesystem;

/// The path itself, or for a folder its libraries in the order of their names.
std::set<fs::path> libraries_at(const fs::path& path) {
  if (!fs::is_directory(path)) return {path};
  std::set<fs::path> libraries;
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    if (entry.path().extension() == ".so") libraries.insert(entry.path());
  }
  return libraries;
}

/// Empty if the user has no home. As the XDG specification says, a relative path counts as unset.
fs::path user_plugin_folder() {
  for (const auto& [variable, below] :
       {std::pair{"XDG_DATA_HOME", "weft/plugins"}, {"HOME", ".local/share/weft/plugins"}}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && folder[0] == '/') return fs::path(folder) / below;
  }
  return {};
}

}  // namespace

std::vector<fs::path> plugin_search_path(std::vector<fs::path> first) {
  std::vector<fs::path> search_path = std::move(first);
  const std::optional<Embedding> host = embedding();
  if (host) search_path.insert(search_path.end(), host->plugins.begin(), host->plugins.end());
  const char* variable = std::getenv("WEFT_PLUGIN_PATH");
  std::istringstream entries(variable != nullptr ? variable : "");
  for (std::string entry; std::getline(entries, entry, ':');) {
    // To a shell an empty entry means the working directory. Here it means nothing.
    if (!entry.empty()) search_path.emplace_back(entry);
  }
  if (std::error_code ignored; fs::is_directory(user_plugin_folder(), ignored))
    search_path.push_back(user_plugin_folder());
  // A program that links the library may live anywhere, so the library's folder is the fallback.
  const fs::path beside_program =
      host ? fs::path() : program_path().parent_path().parent_path() / "lib/weft";
  for (const fs::path& installed : {beside_program, library_folder() / "weft"}) {
    if (std::error_code ignored; fs::is_directory(installed, ignored)) {
      search_path.push_back(installed);
      break;
    }
  }
  return search_path;
}

Registry::Registry(const std::vector<fs::path>& search_path, Loading loading) {
  std::set<fs::path> seen;
  for (const fs::path& entry : search_path) {
    try {
      for (const fs::path& library : libraries_at(entry)) {
        if (!seen.insert(fs::weakly_canonical(library)).second) continue;
        const bool can_wait = loading == Loading::on_demand && library != entry;
        add_library(library, can_wait ? read_index(library) : std::nullopt);
      }
    } catch (const fs::filesystem_error& failure) {
      rejections_.push_back({entry, "it cannot be read: " + failure.code().message()});
    }
  }
  allow_restart(nullptr);
}

void Registry::add_library(const fs::path& path, std::optional<PluginIndex> index) {
  try {
    const auto library = std::make_shared<const PluginLibrary>(path, std::move(index));
    check_name_is_free(library->index());
    libraries_.push_back(library);
    if (!library->index().family.empty()) return;
    auto backend = std::make_shared<const Backend>(library);
    const auto place =
        std::ranges::upper_bound(backends_, backend->rank(), std::greater(), &Backend::rank);
    backends_.insert(place, std::move(backend));
  } catch (const Error& failure) {
    rejections_.push_back({path, failure.what()});
  }
}

void Registry::check_name_is_free(const PluginIndex& index) const {
  const auto refuse = [](const std::string& name, const PluginLibrary& holder) {
    throw Error(concat("the name '", name, "' is taken by ", holder.path().string()));
  };
  if (!index.family.empty()) {
    for (const auto& other : libraries_) {
      if (other->index().name == index.name && other->index().family == index.family) {
        refuse(index.name, *other);
      }
    }
    return;
  }
  std::vector<std::string> names = index.aliases;
  names.insert(names.begin(), index.name);
  for (const std::string& name : names) {
    if (name == "auto" || name.find('+') != std::string::npos) {
      throw Error(concat("the name '", name, "' is reserved"));
    }
    if (const Backend* holder = find(name)) refuse(name, holder->library());
  }
}

const Backend* Registry::find(const std::string& backend) const {
  for (const auto& candidate : backends_) {
    if (candidate->answers_to(backend)) return candidate.get();
  }
  return nullptr;
}

std::vector<std::string> Registry::operation_names() const {
  std::set<std::string> names;
  for (const auto& library : libraries_) {
    names.insert(library->index().operations.begin(), library->index().operations.end());
  }
  std::erase_if(names, is_internal);
  return {names.begin(), names.end()};
}

const PluginLibrary* Registry::provider(const std::string& operation,
                                        const Backend& backend) const {
  if (backend.library().has(operation)) return &backend.library();
  if (backend.family().empty()) return nullptr;
  for (const auto& library : libraries_) {
    if (library->index().family == backend.family() && library->has(operation)) {
      return library.get();
    }
  }
  return nullptr;
}

/// The end of a message about an unknown name, which a library that was turned down may have.
std::string Registry::rejection_hint() const {
  if (rejections_.empty()) return "";
  return concat(" (", rejections_[0].library.string(), " was turned down: ", rejections_[0].reason,
                rejections_.size() > 1 ? "; `weft doctor` lists more)" : ")");
}

void Registry::require_operation(const std::string& operation) const {
  if (std::ranges::any_of(libraries_, [&](const auto& one) { return one->has(operation); })) return;
  const std::vector<std::string> offered = operation_names();
  if (offered.empty()) {
    throw Error(concat("no plugin is installed to run ", excerpt(operation), "; see `weft doctor`",
                       rejection_hint()));
  }
  throw InputError(
      concat("there is no operation ", excerpt(operation),
             did_you_mean(operation, offered, "; `weft list` shows those that are installed"),
             rejection_hint()));
}

const PluginLibrary* Registry::first_loadable_provider(const std::string& operation) const {
  for (const auto& library : libraries_) {
    if (library->has(operation) && library->fault().empty()) return library.get();
  }
  return nullptr;
}

const OperationInfo& Registry::describe(const std::string& operation) const {
  require_operation(operation);
  if (const PluginLibrary* library = first_loadable_provider(operation))
    return library->describe(operation);
  const auto has_it = [&](const auto& library) { return library->has(operation); };
  return (*std::ranges::find_if(libraries_, has_it))->describe(operation);  // Throws its fault.
}

const OperationInfo& Registry::describe(const std::string& operation,
                                        const std::string& name) const {
  const Backend& backend = chooses_by_size(operation, {.backend = name})
                               ? *for_small_jobs(operation)
                               : choose(operation, name);
  return provider(operation, backend)->describe(operation);
}

std::vector<const OperationInfo*> Registry::describe_all() const {
  std::vector<const OperationInfo*> descriptions;
  for (const std::string& name : operation_names()) {
    if (const PluginLibrary* library = first_loadable_provider(name)) {
      descriptions.push_back(&library->describe(name));
    }
  }
  return descriptions;
}

const Backend& Registry::usable(const std::string& name) const {
  const Backend* backend = find(name);
  if (backend != nullptr && backend->probe().usable) return *backend;
  std::string stand_ins;
  for (const auto& other : backends_) {
    if (other->stands_in_for() != name || name.empty()) continue;
    if (other->probe().usable) return *other;
    stand_ins += concat("; nor can '", other->name(), "': ", other->probe().reason);
  }

  const auto refuse = [&](const std::string& reason) {
    throw Error(concat("the backend '", name, "' cannot run: ", reason, stand_ins));
  };
  if (backend != nullptr) refuse(backend->probe().reason);
  for (const auto& [library, reason] : rejections_) {
    if (library.filename() != "libbackend_" + name + ".so") continue;
    refuse(concat(library.string(), ": ", reason));
  }
  if (!stand_ins.empty()) refuse("it is not installed");
  std::vector<std::string> names{"auto"};
  for (const auto& installed : backends_) names.push_back(installed->name());
  throw InputError(concat("no backend ", excerpt(name), " is installed; choose from ", join(names),
                          rejection_hint()));
}

/// The backend that joins processes, if any, and the name of the one that does the work.
std::pair<const Backend*, std::string> Registry::split(const std::string& name) const {
  const std::size_t plus = name.find('+');
  const Backend* first = find(name.substr(0, plus));
  if (plus == std::string::npos && (first == nullptr || !first->connects())) return {nullptr, name};
  const Backend& connector = usable(name.substr(0, plus));
  if (!connector.connects()) {
    throw InputError(
        concat("'", connector.name(), "' does not join processes, so no + can follow it"));
  }
  return {&connector, plus == std::string::npos ? "auto" : name.substr(plus + 1)};
}

bool Registry::is_automatic(const std::string& name) const { return split(name).second == "auto"; }

std::shared_ptr<Communicator> Registry::connect(const std::string& name) const {
  const Backend* connector = split(name).first;
  return connector != nullptr ? connector->connect() : std::make_shared<SingleProcess>();
}

const Backend& Registry::choose(const std::string& operation, const std::string& name) const {
  require_operation(operation);
  const std::string local = split(name).second;
  const Backend& backend = local == "auto" ? choose_best(operation) : usable(local);
  if (provider(operation, backend) == nullptr) {
    throw InputError(concat("the backend '", local, "' does not offer '", operation,
                            "'; `weft list` shows which do"));
  }
  return backend;
}

// A job that is sized by its inputs starts out as a small one, and moves at the first start() that
// pays for a device.
std::unique_ptr<Operation> Registry::create_any(const std::string& operation,
                                                const Options& options, Placement placement) const {
  if (!is_automatic(placement.backend))
    return create_placed(operation, options, place(operation, placement));
  if (placement.work || !chooses_by_size(operation, placement))
    return create_placed(operation, options, place_together(operation, placement));

  placement.work = Work();
  const Placement small = place_together(operation, placement);
  placement.communicator = small.communicator;
  const auto successor = [registry = *this, operation, options,
                          placement](const std::map<std::string, Data>& inputs) mutable {
    const auto is_on_device = [](const auto& input) { return input.second.is_on_device(); };
    placement.work = registry.estimate(operation, options, inputs);
    if (std::ranges::any_of(inputs, is_on_device)) placement.work.reset();
    const Placement placed = registry.place_together(operation, placement);
    return registry.choose(operation, placed.backend).has_overhead()
               ? registry.create_placed(operation, options, placed)
               : nullptr;
  };
  return create_placed(operation, options, small, successor);
}

std::unique_ptr<Operation> Registry::create_placed(const std::string& operation,
                                                   const Options& options, const Placement& placed,
                                                   abi::Successor successor) const {
  const auto services =
      std::make_shared<Services>(*this, choose(operation, placed.backend), placed);
  const weft_instance instance = services->instantiate(operation, options);
  const auto block_at = [&outputs = services->outputs()](const void* address) {
    return outputs.block_at(address);
  };
  return abi::adopt(instance, {.rank = placed.communicator->rank(),
                               .backend = placed.backend,
                               .stream = services->lent_stream(),
                               .queue = services->queue(),
                               .samples = services->samples(),
                               .services = services,
                               .block_at = block_at,
                               .successor = std::move(successor)});
}

}  // namespace weft
