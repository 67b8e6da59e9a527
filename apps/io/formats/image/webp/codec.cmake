add_optional_codec(webp webp/mux.h webpmux webpdemux)
