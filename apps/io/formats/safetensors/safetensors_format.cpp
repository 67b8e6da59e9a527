// Registers safetensors, which has no signature.
#include "formats/format.hpp"
#include "formats/safetensors/safetensors.hpp"

namespace weft::formats {
namespace {

Decoded read_weights(std::string_view content, PortKind /*kind*/, const FileOptions& /*options*/) {
  if (content.starts_with("PK\3\4"))
    throw Error("it is a ZIP archive, as torch.save writes; save it as safetensors");
  OwnedData weights = decode_safetensors(content);
  if (weights.arrays.empty()) throw Error("it holds no tensors");
  return {std::move(weights)};
}

const RegisteredFormat safetensors_format({
    .name = "safetensors",
    .extensions = {".safetensors"},
    .kinds = {PortKind::weights},
    .default_for = {PortKind::weights},
    .may_be_gzipped = false,
    .read = read_weights,
    .write = [](const WriteRequest& request) -> Source {
      return [&data = request.data](const Sink& sink) { encode_safetensors(data, sink); };
    },
});

}  // namespace
}  // namespace weft::formats
