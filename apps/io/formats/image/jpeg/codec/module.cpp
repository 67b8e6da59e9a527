#include "formats/image/jpeg/codec/jpeg.hpp"

extern "C" WEFT_EXPORT const weft::formats::ImageCodec weft_codec_jpeg{weft::formats::decode_jpeg,
                                                                       weft::formats::encode_jpeg};
