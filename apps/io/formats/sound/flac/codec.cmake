add_optional_codec(FLAC FLAC/stream_decoder.h)
