#include "formats/wav/wav.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "files/bytes.hpp"
#include "files/text.hpp"

namespace weft::formats {
namespace {

constexpr std::string_view extensible_tag = "\xFE\xFF";

std::string_view body_of(const std::vector<WavChunk>& chunks, std::string_view name) {
  const auto found = std::ranges::find(chunks, name, &WavChunk::name);
  return found != chunks.end() ? found->body : "";
}

/// The fields that say how samples are stored: their kind, the channels, the rate and the depth.
std::string sample_layout(const std::vector<WavChunk>& chunks) {
  const Bytes format{body_of(chunks, "fmt ")};
  const std::size_t tag_at = format.text(0, 2) == extensible_tag ? 24 : 0;
  return concat(format.text(tag_at, 2), format.text(2, 14));
}

/// Whether a chunk follows from the samples, or is padding.
bool is_derived(const WavChunk& chunk) {
  constexpr auto names =
      std::to_array<std::string_view>({"data", "ds64", "fact", "PEAK", "JUNK", "PAD "});
  if (chunk.name == "fmt ") return !chunk.body.starts_with(extensible_tag);
  return std::ranges::count(names, chunk.name) > 0;
}

}  // namespace

std::vector<WavChunk> wav_chunks(std::string_view content) {
  constexpr std::size_t unknown = 0xFFFFFFFF;  // In RF64, or from a program that wrote to a pipe.
  const Bytes bytes{content, content.starts_with("RIFX")};
  std::vector<WavChunk> chunks;
  bool has_samples = false;
  for (std::size_t at = 12; !has_samples || at + 8 <= content.size();) {
    const std::string_view name = bytes.text(at, 4);
    std::size_t size = bytes.number(at + 4, 4);
    const std::size_t held = content.size() - at - 8;
    if (name == "data" && !std::exchange(has_samples, true)) {
      if (size == unknown) size = content.starts_with("RF64") ? bytes.number(28, 8) : held;
      if (size > held) {
        throw Error(concat("it is truncated: its header promises ", size, " bytes, and ", held,
                           " follow; copy or export it again"));
      }
    }
    chunks.push_back({name, content.substr(at + 8, size)});
    at += 8 + size + size % 2;
  }
  return chunks;
}

std::string rewrite_wav(std::string_view content, std::string fresh) {
  const std::vector<WavChunk> old_chunks = wav_chunks(content);
  const std::vector<WavChunk> new_chunks = wav_chunks(fresh);
  const auto kept = std::ranges::find_if_not(old_chunks, is_derived);
  if (kept == old_chunks.end()) return fresh;

  const std::string_view old_samples = body_of(old_chunks, "data");
  const std::string_view new_samples = body_of(new_chunks, "data");
  if (old_samples.size() != new_samples.size() ||
      sample_layout(old_chunks) != sample_layout(new_chunks)) {
    throw InputError(concat("the new samples differ in number or kind, so its chunk ",
                            excerpt(kept->name), " would be lost; write to another file"));
  }
  std::string result(content);
  const auto overwrite = [&](std::string_view part, std::string_view with) {
    std::ranges::copy(with, result.begin() + (part.data() - content.data()));
  };
  overwrite(old_samples, new_samples);
  for (const WavChunk& chunk : old_chunks) {
    if (chunk.name == "PEAK") overwrite(chunk.name, "JUNK");  // The old peaks no longer hold.
  }
  return result;
}

}  // namespace weft::formats
