add_required_codec(cfitsio fitsio.h)
