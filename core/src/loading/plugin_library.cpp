#include <weft/plugin_library.hpp>

#include <weft/extensions/placement.h>
#include <weft/error.hpp>
#include <weft/system.hpp>

#include <algorithm>
#include <utility>

namespace weft {
namespace {

const weft_plugin* open_plugin(const std::filesystem::path& library) {
  const auto entry =
      reinterpret_cast<decltype(&weft_plugin_entry)>(load_symbol(library, "weft_plugin_entry"));
  weft_error error{};
  const weft_plugin* plugin = nullptr;
  abi::guard(&error, [&] { plugin = entry(&error); });  // In case it throws against the rules.
  if (plugin == nullptr) throw Error("it failed to describe itself: " + abi::message_of(error));
  if (plugin->abi_major != WEFT_ABI_MAJOR) {
    throw Error(concat("it was built for ABI ", plugin->abi_major, " and this host has ABI ",
                       WEFT_ABI_MAJOR, "; rebuild it"));
  }
  abi::check_size(plugin->size, sizeof *plugin, "plugin");
  if (abi::text_of(plugin->name).empty()) throw Error("its plugin table has no name");
  return plugin;
}

std::string family_lent_to(const weft_plugin& plugin) {
  const auto* lender = extension_of<weft_lender>(plugin, WEFT_EXTENSION_LENDER);
  if (lender == nullptr) return "";
  if (abi::text_of(lender->family).empty() || lender->open == nullptr ||
      lender->extension == nullptr || lender->close == nullptr) {
    throw Error("its " WEFT_EXTENSION_LENDER " table lacks the family or one of its functions");
  }
  return lender->family;
}

}  // namespace

PluginLibrary::PluginLibrary(std::filesystem::path path, std::optional<PluginIndex> index)
    : path_(std::move(path)) {
  if (index) {
    index_ = std::move(*index);
  } else {
    index_ = load();
    std::call_once(loaded_, [] {});
  }
}

PluginIndex PluginLibrary::load() const {
  table_ = open_plugin(path_);
  PluginIndex found{.name = table_->name,
                    .family = abi::text_of(table_->family),
                    .operations = {},
                    .aliases = abi::texts_of(table_->aliases),
                    .stands_in_for = abi::text_of(table_->stands_in_for),
                    .lends_to = family_lent_to(*table_),
                    .rank = table_->rank,
                    .connects = table_->connect != nullptr,
                    .device_files = {}};
  if (const auto* overhead = extension_of<weft_overhead>(*table_, WEFT_EXTENSION_OVERHEAD)) {
    found.start_seconds = overhead->start_seconds;
    found.seconds_per_byte = overhead->seconds_per_byte;
  }
  for (const weft_operation* raw : abi::items_of(table_->operations)) {
    const std::string& name = operations_.emplace_back(abi::from_c(*raw)).name;
    if (std::ranges::count(found.operations, name) > 0) {
      throw Error(concat("it offers '", name, "' twice"));
    }
    found.operations.push_back(name);
  }
  return found;
}

const std::string& PluginLibrary::fault() const {
  std::call_once(loaded_, [this] {
    try {
      PluginIndex found = load();
      found.device_files = index_.device_files;  // The library does not know them.
      if (found == index_) return;
      fault_ = concat("it offers other things here than where it was built; delete ",
                      index_path(path_).filename().string());
    } catch (const Error& failure) {
      fault_ = failure.what();
    }
  });
  return fault_;
}

const weft_plugin& PluginLibrary::table() const {
  if (!fault().empty()) throw Error(concat(path_.string(), ": ", fault()));
  return *table_;
}

bool PluginLibrary::has(const std::string& operation) const {
  return std::ranges::count(index_.operations, operation) > 0;
}

std::size_t PluginLibrary::position_of(const std::string& operation) const {
  (void)table();
  const auto found = std::ranges::find(index_.operations, operation);
  if (found == index_.operations.end()) {
    throw InputError(concat("'", index_.name, "' does not offer '", operation, "'"));
  }
  return found - index_.operations.begin();
}

const weft_operation& PluginLibrary::table_of(const std::string& operation) const {
  return *table().operations[position_of(operation)];
}

const OperationInfo& PluginLibrary::describe(const std::string& operation) const {
  const std::size_t position = position_of(operation);
  return operations_[position];
}

std::optional<PluginLibrary::Dependency> PluginLibrary::try_dependency(
    const std::string& operation) const {
  const weft_operation& raw = table_of(operation);
  const auto* dependency = extension_of<weft_dependency>(raw, WEFT_EXTENSION_DEPENDENCY);
  if (dependency == nullptr) return std::nullopt;
  try {
    abi::call(dependency->load, &raw);
    return Dependency{abi::text_of(dependency->name), ""};
  } catch (const Error& failure) {
    return Dependency{abi::text_of(dependency->name), failure.what()};
  }
}

}  // namespace weft
