#include "inventory.hpp"

#include <iostream>

#include "formats/modules.hpp"
#include "help.hpp"

namespace weft::cli {
namespace {

std::string title_of(const Backend& backend) {
  const auto aliases = backend.aliases();
  return concat(backend.name(), aliases.empty() ? "" : concat(" (also ", join(aliases), ')'));
}

void print_probe(const Backend& backend) {
  const Backend::Probe& probe = backend.probe();
  std::cout << "  " << title_of(backend) << ": "
            << (probe.usable ? "usable" : "cannot run: " + probe.reason) << "\n    "
            << backend.library().string() << '\n';
  for (const std::string& device : probe.devices) std::cout << "    " << device << '\n';
}

/// A backend declares each library that it loads on demand as an internal operation. The summary
/// names the library, and creating the operation loads it.
void print_needs(const Registry& registry, const Backend& backend) {
  for (const OperationInfo& operation : backend.operations()) {
    if (!operation.name.starts_with("_needs_")) continue;
    std::cout << "    " << operation.summary;
    try {
      static_cast<void>(registry.create(operation.name, {}, {.backend = backend.name()}));
      std::cout << ": found\n";
    } catch (const Error& failure) {
      std::cout << ": cannot be loaded: " << failure.what() << '\n';
    }
  }
}

}  // namespace

void print_list(const Registry& registry) {
  if (registry.backends().empty()) std::cout << "No backend is installed; see `weft doctor`.\n";
  for (const auto& backend : registry.backends()) {
    std::cout << title_of(*backend) << ": " << backend->summary()
              << (backend->probe().usable ? "\n" : " [cannot run here; see `weft doctor`]\n");
    for (const OperationInfo& operation : listed_operations(*backend)) {
      print_row(concat(operation.name, " (", name_of(operation.kind), ')'), operation.summary);
    }
  }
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
      print_probe(*backend);
      if (backend->probe().usable) print_needs(registry, *backend);
      any_usable |= backend->probe().usable;
    }
  }
  if (registry.backends().size() == connectors.size()) std::cout << "  none\n";

  if (!connectors.empty()) std::cout << "\nBackends that join processes, only when named:\n";
  for (const Backend* backend : connectors) print_probe(*backend);

  if (!registry.rejections().empty()) std::cout << "\nTurned down:\n";
  for (const auto& [library, reason] : registry.rejections()) {
    std::cout << "  " << library.string() << ": " << reason << '\n';
  }

  std::cout << "\nCodecs:\n";
  for (const std::string& line : formats::describe_modules()) std::cout << "  " << line << '\n';
  return any_usable;
}

}  // namespace weft::cli
