#include "inventory.hpp"

#include <iostream>

#include "formats/codec_module.hpp"
#include "help.hpp"

namespace weft::cli {
namespace {

std::string title_of(const Backend& backend) {
  const auto& aliases = backend.aliases();
  return concat(backend.name(), aliases.empty() ? "" : concat(" (also ", join(aliases), ')'));
}

/// Returns whether the backend can run now.
bool print_probe(const Backend& backend) {
  const Backend::Probe& probe = backend.probe();
  std::string devices;
  bool has_device = probe.devices.empty();
  for (int number = 0; number < std::ssize(probe.devices); ++number) {
    const std::string fault = probe.usable ? backend.inspect(number) : "";
    devices += concat("    ", probe.devices[number], '\n');
    if (!fault.empty()) devices += concat("      passed over: it ", fault, '\n');
    has_device |= fault.empty();
  }
  const bool can_run = probe.usable && has_device;
  const std::string reason = probe.usable ? "no device can be used now" : probe.reason;
  std::cout << "  " << title_of(backend) << ": " << (can_run ? "usable" : "cannot run: " + reason)
            << "\n    " << backend.library().path().string() << '\n'
            << devices;
  if (can_run && backend.has_overhead())
    std::cout << "    `auto` takes it only for a job that pays for starting it\n";
  return can_run;
}

void print_operations(const PluginLibrary& library) {
  const PluginIndex& index = library.index();
  std::cout << "  " << index.name << " for " << index.family << ": "
            << (library.fault().empty() ? "loads" : "cannot be used: " + library.fault())
            << "\n    " << library.path().string() << '\n';
  if (!library.fault().empty()) return;
  for (const std::string& operation : index.operations) {
    if (const auto dependency = library.try_dependency(operation)) {
      std::cout << "    " << dependency->name << ": "
                << (dependency->fault.empty() ? "found" : "cannot be loaded: " + dependency->fault)
                << '\n';
    }
  }
}

void print_rejections(const Registry& registry) {
  if (!registry.rejections().empty()) std::cout << "\nTurned down:\n";
  for (const auto& [library, reason] : registry.rejections()) {
    std::cout << "  " << library.string() << ": " << reason << '\n';
  }
}

}  // namespace

std::vector<std::string> operations_on(const Registry& registry, const Backend& backend) {
  std::vector<std::string> names = registry.operation_names();
  std::erase_if(
      names, [&](const std::string& name) { return registry.provider(name, backend) == nullptr; });
  return names;
}

void print_list(const Registry& registry) {
  std::cout << "Operations:\n";
  for (const OperationInfo* operation : registry.describe_all()) {
    print_row(concat(operation->name, " (", name_of(operation->kind), ')'), operation->summary);
  }
  std::cout << "\nBackends:\n";
  if (registry.backends().empty()) std::cout << "  No backend is installed; see `weft doctor`.\n";
  for (const auto& backend : registry.backends()) {
    print_row(title_of(*backend),
              concat(backend->summary(),
                     backend->probe().usable ? "" : " [cannot run here; see `weft doctor`]"));
    const std::vector<std::string> names = operations_on(registry, *backend);
    if (!names.empty()) print_row("", "runs " + join(names));
  }
  print_rejections(registry);
}

bool print_diagnosis(const Registry& registry, const std::vector<std::filesystem::path>& searched) {
  std::cout << "Weft " WEFT_VERSION ", plugin ABI " << WEFT_ABI_MAJOR << "\n\nSearched:\n";
  for (const auto& path : searched) std::cout << "  " << path.string() << '\n';

  std::cout << "\nBackends, in the order that `auto` tries them:\n";
  bool any_usable = false;
  std::vector<const Backend*> connectors;
  for (const auto& backend : registry.backends()) {
    if (backend->connects()) {
      connectors.push_back(backend.get());
    } else {
      any_usable |= print_probe(*backend);
    }
  }
  if (registry.backends().size() == connectors.size()) std::cout << "  none\n";

  if (!connectors.empty()) std::cout << "\nBackends that join processes, only when named:\n";
  for (const Backend* backend : connectors) print_probe(*backend);

  std::cout << "\nOperations, for each family of backends:\n";
  for (const auto& library : registry.libraries()) {
    if (!library->index().family.empty()) print_operations(*library);
  }

  print_rejections(registry);

  std::cout << "\nCodecs:\n";
  for (const std::string& line : formats::describe_modules()) std::cout << "  " << line << '\n';
  return any_usable;
}

}  // namespace weft::cli
