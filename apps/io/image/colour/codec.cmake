add_required_codec(lcms2 lcms2.h)
