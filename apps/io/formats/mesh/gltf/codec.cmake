add_optional_codec(draco draco/compression/decode.h)
