#include "formats/image/tiff/codec/codec.hpp"
#include "formats/image/tiff/tiff.hpp"

extern "C" WEFT_EXPORT const weft::formats::TiffCodec weft_codec_tiff{
    {weft::formats::tiff::decode, nullptr}, weft::formats::tiff::encode};
