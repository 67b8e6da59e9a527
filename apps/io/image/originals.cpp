#include "image/originals.hpp"

#include <map>
#include <mutex>

namespace weft::formats {
namespace {

std::mutex originals_mutex;
std::multimap<std::string, std::weak_ptr<const Content>> originals;  // By their content's hash.

/// An operation may nest its input's attributes in a table, for its inverse to restore.
const std::string* original_hash(const Options& attributes) {
  const auto* hash = find_item<std::string>(attributes, "original");
  for (const auto& [name, value] : attributes) {
    if (const auto* table = value.get_if<Options>(); table != nullptr && hash == nullptr)
      hash = original_hash(*table);
  }
  return hash;
}

}  // namespace

void keep_original(OwnedData& data, const Content& file) {
  const std::string hash = concat(std::hex, std::hash<std::string_view>()(file.bytes));
  const auto kept = std::make_shared<const Content>(file);
  data.attributes.emplace_back("original", hash);
  data.memory.push_back(kept);
  const std::scoped_lock lock(originals_mutex);
  std::erase_if(originals, [](const auto& entry) { return entry.second.expired(); });
  originals.emplace(hash, kept);
}

std::shared_ptr<const Content> find_original(const Data& data) {
  const std::string* hash = original_hash(data.attributes);
  if (hash == nullptr) return nullptr;
  const std::scoped_lock lock(originals_mutex);
  for (auto [entry, end] = originals.equal_range(*hash); entry != end; ++entry) {
    if (auto file = entry->second.lock()) return file;
  }
  return nullptr;
}

}  // namespace weft::formats
