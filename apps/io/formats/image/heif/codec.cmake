add_optional_codec(heif libheif/heif.h)
