add_required_codec(tiff tiffio.h)
