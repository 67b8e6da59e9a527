add_optional_codec(avformat libavformat/avformat.h avcodec avutil swscale)
