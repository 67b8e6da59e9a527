add_required_codec(png png.h isal z)
