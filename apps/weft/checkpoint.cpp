#include "checkpoint.hpp"

#include <zlib.h>
#include <algorithm>

#include "formats/attributes.hpp"
#include "formats/safetensors.hpp"

namespace weft::cli {
namespace {

constexpr const char* checkpoint_format = "weft-checkpoint";
constexpr const char* checkpoint_version = "1";

/// The CRC-32 of the text, and then of the wholes of which each rank has these dense parts.
std::string checksum(const std::string& text, const Data& parts, Communicator& ranks) {
  uLong sum = crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size());
  for (const auto& [name, part] : parts.arrays) {
    const uLong bytes = part.shape(0) * part.row_bytes();
    const std::array own{crc32_z(0, reinterpret_cast<const Bytef*>(part.bytes()), bytes), bytes};
    for (const auto& [crc, length] : all_gather(ranks, own))
      sum = crc32_combine(sum, crc, static_cast<z_off_t>(length));
  }
  return std::to_string(sum);
}

}  // namespace

SharedFile Checkpoint::file(Communicator& ranks) const {
  Data content{.arrays = state.arrays};
  std::ranges::sort(content.arrays, {}, &std::pair<std::string, Tensor>::first);
  for (const auto& [name, part] : content.arrays) {
    if (!part.is_dense())
      throw Error(concat("the array '", name, "' of the checkpoint is not dense"));
  }
  const std::string attributes = formats::format_value(state.attributes);
  content.attributes = {{"format", checkpoint_format},
                        {"version", checkpoint_version},
                        {"operation", operation},
                        {"frame", std::to_string(frame)},
                        {"attributes", attributes},
                        {"crc32", checksum(concat(frame, attributes), content, ranks)}};
  SharedFile shared{file_name};
  shared.append(ranks, formats::safetensors_header(content));
  for (const auto& [name, part] : content.arrays) shared.append(part);
  return shared;
}

Checkpoint Checkpoint::read(const std::filesystem::path& path, Communicator& ranks) {
  const formats::Content content = formats::map_file(path, formats::Paging::on_demand);
  return formats::reading(path, [&] {
    Data data = formats::decode_safetensors(content.bytes);
    const auto text = [&](const char* key) {
      const auto* found = find_item<std::string>(data.attributes, key);
      return found != nullptr ? *found : "";
    };
    if (text("format") != checkpoint_format) throw Error("it is no checkpoint of Weft's");
    if (text("version") != checkpoint_version)
      throw Error("its format is that of a later Weft; use that one");

    Data parts = data;
    for (auto& [name, array] : parts.arrays) {
      const Index first = array.shape(0) * ranks.rank() / ranks.ranks();
      array = array.rows(first, array.shape(0) * (ranks.rank() + 1) / ranks.ranks() - first);
    }
    if (checksum(text("frame") + text("attributes"), parts, ranks) != text("crc32")) {
      throw Error("it is damaged; run again without --resume");
    }
    return Checkpoint{
        text("operation"),
        std::atoll(text("frame").c_str()),
        {.arrays = data.arrays, .attributes = formats::parse_attributes(text("attributes"))},
        content.owner};
  });
}

}  // namespace weft::cli
