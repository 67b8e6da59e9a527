add_optional_codec(sndfile sndfile.h)
