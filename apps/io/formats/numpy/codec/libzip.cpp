#include "formats/numpy/codec/libzip.hpp"

namespace weft::formats {

ZipArchive open_zip(zip_source_t* source, int flags) {
  if (source == nullptr) throw std::bad_alloc();
  zip_error_t error;
  zip_error_init(&error);
  ZipArchive archive(zip_open_from_source(source, flags, &error), zip_discard);
  if (archive) return archive;
  zip_source_free(source);
  refuse_zip(zip_error_code_zip(&error));
}

void refuse_zip(int code) {
  switch (code) {
    case ZIP_ER_MEMORY:
      throw std::bad_alloc();
    case ZIP_ER_NOZIP:  // The directory, which comes last, is missing.
    case ZIP_ER_EOF:
      throw Truncated();
    case ZIP_ER_CRC:
      throw Error("it is damaged, as its checksum shows; copy or save it again");
    case ZIP_ER_COMPNOTSUPP:
    case ZIP_ER_ENCRNOTSUPP:
    case ZIP_ER_NOPASSWD:
    case ZIP_ER_MULTIDISK:
      throw Error(
          "it is encrypted, split, or not compressed as NumPy does it; save it with numpy.savez");
    case ZIP_ER_EXISTS:
      throw Error("two of its arrays have the same name; rename one");
    default:
      throw Error("it is damaged or truncated; copy or save it again");
  }
}

}  // namespace weft::formats

extern "C" WEFT_EXPORT const weft::formats::ZipCodec weft_codec_zip{weft::formats::read_zip,
                                                                    weft::formats::write_zip};
