#include <weft/registry.hpp>

#include <weft/control_group.hpp>
#include <weft/options.hpp>
#include <weft/system.hpp>

#include <unistd.h>
#include <algorithm>
#include <cstdlib>
#include <set>
#include <sstream>
#include <thread>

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

bool lacks_device_file(const PluginIndex& index) {
  const auto exists = [](const std::string& file) { return access(file.c_str(), F_OK) == 0; };
  return !index.device_files.empty() && std::ranges::none_of(index.device_files, exists);
}

/// The rank's share of the machine's cores, or of a quota of processor time if that is less. 0
/// stands for all cores. Backends heed the affinity mask themselves, since OpenMP may change it.
int cores_for(const Communicator& ranks) {
  static const Index quota = control_group_cores();
  const Index share = std::max<Index>(1, quota / ranks.local_ranks());
  const int cores = ranks.cores();
  const Index all = cores > 0 ? cores : Index{std::thread::hardware_concurrency()};
  return share < all ? static_cast<int>(share) : cores;
}

}  // namespace

std::vector<fs::path> plugin_search_path(std::vector<fs::path> first) {
  std::vector<fs::path> search_path = std::move(first);
  const char* variable = std::getenv("WEFT_PLUGIN_PATH");
  std::istringstream entries(variable != nullptr ? variable : "");
  for (std::string entry; std::getline(entries, entry, ':');) {
    // To a shell an empty entry means the working directory. Here it means nothing.
    if (!entry.empty()) search_path.emplace_back(entry);
  }
  // A program that links the library may live anywhere, so the library's folder is the fallback.
  for (const fs::path& installed :
       {program_path().parent_path().parent_path() / "lib/weft", library_folder() / "weft"}) {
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
  return provider(operation, choose(operation, name))->describe(operation);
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

const Backend& Registry::choose_best(const std::string& operation) const {
  std::vector<std::string> reasons;
  for (const auto& backend : backends_) {
    if (provider(operation, *backend) == nullptr) continue;
    if (const PluginIndex& index = backend->library().index(); lacks_device_file(index)) {
      reasons.push_back(concat(backend->name(), ": there is no ", index.device_files[0]));
      continue;
    }
    if (backend->probe().usable) return *backend;
    reasons.push_back(backend->name() + ": " + backend->probe().reason);
  }
  if (reasons.empty()) reasons.emplace_back("none of its family is installed; see `weft doctor`");
  throw Error(concat("no backend can run '", operation, "' here (", join(reasons, "; "), ")"));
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

Placement Registry::place(const std::string& operation, Placement placement) const {
  if (placement.threads < 0 || placement.block_size < 0) {
    throw InputError("a number of threads cannot be negative");
  }
  if (!placement.communicator) placement.communicator = connect(placement.backend);
  const Backend* connector = split(placement.backend).first;
  const Backend& backend = choose(operation, placement.backend);
  placement.backend = concat(connector != nullptr ? connector->name() + '+' : "", backend.name());
  placement.threads = backend.threads(placement.threads, cores_for(*placement.communicator));

  const int devices = std::max(1, static_cast<int>(backend.probe().devices.size()));
  const int device = placement.device.value_or(placement.communicator->local_rank() % devices);
  if (device < 0 || device >= devices) {
    throw InputError(concat("the backend '", backend.name(), "' has no device ", device,
                            "; its last is ", devices - 1, ", as `weft doctor` shows"));
  }
  placement.device = device;
  return placement;
}

std::unique_ptr<Operation> Registry::create_any(const std::string& operation,
                                                const Options& options,
                                                const Placement& placement) const {
  const Placement placed = place(operation, placement);
  const auto services =
      std::make_shared<Services>(*this, choose(operation, placed.backend), placed);
  const weft_instance instance = services->instantiate(operation, options);
  const auto block_at = [&outputs = services->outputs()](const void* address) {
    return outputs.block_at(address);
  };
  return abi::adopt(instance,
                    {placed.communicator->rank(), services->device(), services, block_at});
}

}  // namespace weft
