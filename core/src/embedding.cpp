#include <weft/registry.hpp>

#include <atomic>
#include <utility>

namespace weft {
namespace {

/// A lock would stay locked in the child of a fork. So each embedding is kept for good, and a
/// reader needs none.
struct EmbeddingRecord {
  Embedding embedding;
  const EmbeddingRecord* earlier;
};

std::atomic<const EmbeddingRecord*> latest_embedding = nullptr;

}  // namespace

void set_embedding(Embedding embedding) {
  latest_embedding = new EmbeddingRecord{std::move(embedding), latest_embedding};
}

std::optional<Embedding> embedding() {
  const EmbeddingRecord* record = latest_embedding;
  return record != nullptr ? std::optional(record->embedding) : std::nullopt;
}

}  // namespace weft
