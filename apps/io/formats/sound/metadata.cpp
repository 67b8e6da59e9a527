#include "formats/sound/metadata.hpp"

#include "files/text.hpp"

namespace weft::formats {
namespace {

constexpr auto sound_metadata_lists =
    std::to_array<std::pair<const char*, std::vector<std::string> SoundMetadata::*>>({
        {"tags", &SoundMetadata::tags},
        {"wav-chunks", &SoundMetadata::wav_chunks},
        {"flac-blocks", &SoundMetadata::flac_blocks},
    });

}  // namespace

void SoundMetadata::attach_to(Data& data) const {
  if (*this == SoundMetadata()) return;
  Options table{{"frames", data.tensor.shape(0)},
                {"channels", data.tensor.shape(1)},
                {"ambisonic", is_ambisonic},
                {"big-endian", is_big_endian}};
  if (channel_mask) table.emplace_back("channel-mask", *channel_mask);
  for (const auto& [name, member] : sound_metadata_lists) {
    Value::List list;
    for (const std::string& bytes : this->*member) list.emplace_back(to_hex(bytes));
    table.emplace_back(name, std::move(list));
  }
  data.attributes.emplace_back("sound-metadata", std::move(table));
}

SoundMetadata SoundMetadata::fitted_to(const Sound& sound, std::array<Index, 2> shape) const {
  constexpr char flac_picture = 6;
  SoundMetadata kept = *this;
  if (sound.channels() != shape[1]) {
    kept.channel_mask.reset();
    kept.is_ambisonic = false;
  }
  if (sound.frames() == shape[0] && sound.channels() == shape[1]) return kept;
  std::erase_if(kept.wav_chunks, [](const std::string& chunk) {
    return chunk != "data" && !is_wav_info(chunk) && lower_case(chunk.substr(0, 4)) != "id3 ";
  });
  std::erase_if(kept.flac_blocks,
                [](const std::string& block) { return block[0] != flac_picture; });
  std::erase_if(kept.tags, [](const std::string& tag) {
    const std::string start = lower_case(tag.substr(0, 9));
    return start.starts_with("loop") || start.starts_with("chapter") || start == "cuesheet=";
  });
  return kept;
}

SoundMetadata SoundMetadata::carried_by(const Data& data, const Sound& sound,
                                        const FileOptions& options) {
  const auto* table = find_item<Options>(data.attributes, "sound-metadata");
  if (table == nullptr) return {};
  const auto item = [&]<class T>(const char* name, const T& usual) {
    const T* found = find_item<T>(*table, name);
    return found != nullptr ? *found : usual;
  };
  SoundMetadata all{.is_ambisonic = item("ambisonic", false),
                    .is_big_endian = item("big-endian", false)};
  if (const auto* mask = find_item<Index>(*table, "channel-mask")) all.channel_mask = *mask;
  for (const auto& [name, member] : sound_metadata_lists) {
    for (const Value& hex : item(name, Value::List())) {
      if (const auto* text = hex.get_if<std::string>(); text != nullptr && !text->empty())
        (all.*member).push_back(from_hex(*text));
    }
  }
  SoundMetadata kept = all.fitted_to(sound, {item("frames", Index{0}), item("channels", Index{0})});
  if (kept != all)
    options.note("has another shape than its source, and so lacks its markers, loops and timecode");
  return kept;
}

}  // namespace weft::formats
