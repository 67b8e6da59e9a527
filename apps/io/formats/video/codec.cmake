add_required_codec(gif gif_lib.h)
