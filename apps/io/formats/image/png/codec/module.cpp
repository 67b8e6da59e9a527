#include "formats/image/png/codec/module.hpp"

extern "C" WEFT_EXPORT const weft::formats::PngCodec weft_codec_png{
    {weft::formats::decode_png, weft::formats::write_png}, weft::formats::animate_png};
