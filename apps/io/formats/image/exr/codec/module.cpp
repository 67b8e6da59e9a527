#include "formats/image/exr/codec/exr.hpp"

extern "C" WEFT_EXPORT const weft::formats::ImageCodec weft_codec_OpenEXR{
    weft::formats::decode_exr, weft::formats::encode_exr};
