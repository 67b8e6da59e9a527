add_required_codec(exif libexif/exif-data.h)
