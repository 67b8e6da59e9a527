#include "formats/image/heif/codec/heif.hpp"

namespace weft::formats {

HeifContext new_heif_context() {
  // A plugin that does not load is reported when a file needs it.
  [[maybe_unused]] static const heif_error once = heif_init(nullptr);
  return HeifContext(heif_context_alloc());
}

}  // namespace weft::formats

extern "C" WEFT_EXPORT const weft::formats::ImageCodec weft_codec_heif{weft::formats::decode_heif,
                                                                       weft::formats::encode_heif};
