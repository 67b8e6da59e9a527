add_required_codec(jpeg jpeglib.h)
