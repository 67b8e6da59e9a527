add_required_codec(zip zip.h z)
