add_optional_codec(cfitsio fitsio.h)
