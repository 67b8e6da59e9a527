#include "runs/checkpoints/checkpoint.hpp"

#include <zlib.h>
#include <algorithm>

#include "formats/json/json.hpp"
#include "formats/safetensors/safetensors.hpp"

namespace weft::io {
namespace {

constexpr const char* checkpoint_format = "weft-checkpoint";
constexpr const char* checkpoint_version = "1";

constexpr const char* damage_advice = "it is damaged; run again without --resume";

uLong crc_of(const std::string& text) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size());
}

/// The CRC-32 of the text followed by the whole arrays, of which each rank holds dense `parts`.
std::string crc_of(const std::string& text, const Data& parts, Communicator& ranks) {
  uLong sum = crc_of(text);
  for (const auto& [name, part] : parts.arrays) {
    const uLong bytes = part.shape(0) * part.row_bytes();
    const std::array own{crc32_z(0, reinterpret_cast<const Bytef*>(part.bytes()), bytes), bytes};
    for (const auto& [crc, length] : all_gather(ranks, own))
      sum = crc32_combine(sum, crc, static_cast<z_off_t>(length));
  }
  return std::to_string(sum);
}

/// The state's arrays, sorted by name as they are in the file.
Data sorted_arrays(const Data& state) {
  Data content{.arrays = state.arrays};
  std::ranges::sort(content.arrays, {}, &std::pair<std::string, Tensor>::first);
  for (const auto& [name, part] : content.arrays) {
    if (!part.is_dense())
      throw Error(concat("the array '", name, "' of the checkpoint is not dense"));
  }
  return content;
}

/// With `ranks`, it also verifies the arrays' checksum, and the ranks share that work.
Checkpoint load_checkpoint(const std::filesystem::path& path, const std::string& wanted,
                           Communicator* ranks) {
  const formats::Content content = formats::map_file(path, formats::Paging::on_demand);
  Checkpoint saved = formats::reading(path, [&] {
    formats::OwnedData data = formats::decode_safetensors(content.bytes);
    data.memory.push_back(content.owner);
    const auto text = [&](const char* key) {
      const auto* found = find_item<std::string>(data.attributes, key);
      return found != nullptr ? *found : "";
    };
    if (text("format") != checkpoint_format) throw Error("it is no checkpoint of Weft's");
    if (text("version") != checkpoint_version)
      throw Error("its format is that of a later Weft; use that one");
    const bool has_options = !text("options").empty() || !text("options-crc32").empty();
    if (has_options && std::to_string(crc_of(text("options"))) != text("options-crc32"))
      throw Error(damage_advice);

    if (ranks != nullptr) {
      Data parts = data;
      for (auto& [name, array] : parts.arrays) {
        const Index first = array.shape(0) * ranks->rank() / ranks->ranks();
        array = array.rows(first, array.shape(0) * (ranks->rank() + 1) / ranks->ranks() - first);
      }
      if (crc_of(text("frame") + text("attributes"), parts, *ranks) != text("crc32"))
        throw Error(damage_advice);
    }
    const Index frame = std::atoll(text("frame").c_str());
    if (frame < 0 || frame > Index{1} << 60) throw Error(damage_advice);
    return Checkpoint{
        text("operation"),
        frame,
        text("options"),
        {.arrays = data.arrays, .attributes = formats::parse_attributes(text("attributes"))},
        text("crc32"),
        std::make_shared<const KeptData>(data)};
  });
  if (saved.operation != wanted) {
    throw InputError(concat("the checkpoint is from ", excerpt(saved.operation),
                            "; choose another folder, or run again without --resume"));
  }
  return saved;
}

}  // namespace

std::string Checkpoint::checksum(Communicator& ranks) const {
  return crc_of(concat(frame, formats::format_value(state.attributes)), sorted_arrays(state),
                ranks);
}

SharedFile Checkpoint::file(Communicator& ranks) const {
  Data content = sorted_arrays(state);
  content.attributes = {{"format", checkpoint_format},
                        {"version", checkpoint_version},
                        {"operation", operation},
                        {"frame", std::to_string(frame)},
                        {"attributes", formats::format_value(state.attributes)},
                        {"crc32", checksum(ranks)},
                        {"options", options},
                        {"options-crc32", std::to_string(crc_of(options))}};
  SharedFile shared{file_name};
  shared.append(ranks, formats::safetensors_header(content));
  for (const auto& [name, part] : content.arrays) shared.append(part);
  return shared;
}

Checkpoint Checkpoint::read(const std::filesystem::path& path, const std::string& wanted,
                            Communicator& ranks) {
  return load_checkpoint(path, wanted, &ranks);
}

Checkpoint Checkpoint::open(const std::filesystem::path& path, const std::string& wanted) {
  return load_checkpoint(path, wanted, nullptr);
}

}  // namespace weft::io
