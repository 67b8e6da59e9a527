// No other file includes cfitsio. The library is given memory, and never a name that it could take
// for a URL, a filter or a command.
#include <fitsio.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "files/text.hpp"
#include "formats/fits/fits.hpp"

namespace weft::formats {
namespace {

/// Calls a function of cfitsio, and throws what it reports.
template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
  int status = 0;
  function(arguments..., &status);
  if (status <= 0) return;
  if (status == END_OF_FILE || status == READ_ERROR) throw Truncated();
  std::array<char, FLEN_STATUS> cause{};
  fits_get_errstatus(status, cause.data());
  throw Error(concat("it is damaged (", cause.data(), "); copy or export it again"));
}

struct ImageHdu {
  int number;
  std::string name;

  /// Whether the HDU's name marks it as describing another image, as an error map or a mask does.
  [[nodiscard]] bool is_auxiliary() const {
    constexpr auto words = std::to_array<std::string_view>(
        {"area",        "bpm",    "con",      "ctx",        "d2imarr",  "dq",      "err",
         "error",       "errors", "exp",      "flag",       "flags",    "groupdq", "hdrlet",
         "ivar",        "mask",   "noise",    "pixeldq",    "psf",      "qual",    "quality",
         "rms",         "samp",   "sigma",    "stat",       "time",     "unc",     "uncert",
         "uncertainty", "var",    "variance", "wavelength", "wcsdvarr", "weight",  "weights",
         "wht",         "wmap"});
    std::string spaced = lower_case(name);
    std::ranges::replace_if(
        spaced, [](char letter) { return letter == '_' || letter == '-' || letter == '.'; }, ' ');
    return std::ranges::any_of(words, [&](auto word) {
      return concat(' ', spaced, ' ').find(concat(' ', word, ' ')) != std::string::npos;
    });
  }
};

std::string list_of(const std::vector<ImageHdu>& images) {
  constexpr std::size_t most = 8;
  std::vector<std::string> titles;
  for (const auto& [number, name] : std::span(images).first(std::min(images.size(), most))) {
    titles.push_back(concat(number, name.empty() ? "" : concat(' ', excerpt(name))));
  }
  return join(titles) + (images.size() > most ? ", ..." : "");
}

/// The images that `wanted` may mean. If it is empty, they are the science images.
std::vector<ImageHdu> candidates(const std::vector<ImageHdu>& images, const std::string& wanted) {
  std::vector<ImageHdu> found;
  std::ranges::copy_if(images, std::back_inserter(found), [&](const ImageHdu& image) {
    if (wanted.empty()) return !image.is_auxiliary();
    return wanted == concat(image.number) || lower_case(wanted) == lower_case(image.name);
  });
  return found.empty() && wanted.empty() ? images : found;
}

class Reader {
 public:
  explicit Reader(std::string_view content) : content_(content), held_(std::ssize(content)) {
    if (content.size() < fits_block) throw Truncated();
    // Some programs leave the last block short, and cfitsio reads only whole ones.
    if (content.size() % fits_block != 0) {
      padded_ = content;
      padded_.resize(content.size() + fits_block - content.size() % fits_block);
      content = padded_;
    }
    memory_ = const_cast<char*>(content.data());
    size_ = content.size();
    call(ffomem, &file_, "input", READONLY, &memory_, &size_, 0, nullptr);
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() {
    int ignored = 0;
    fits_close_file(file_, &ignored);
  }

  /// Moves to the one HDU that `wanted` means. All are visited, so that a file that is cut short is
  /// refused wherever the cut is.
  void find(const std::string& wanted) {
    std::vector<ImageHdu> images;
    for (int number = 0; number == 0 || extension_follows(); ++number) {
      int type = 0;
      call(fits_movabs_hdu, file_, number + 1, &type);
      require_whole();
      if (type == IMAGE_HDU && has_pixels()) {
        images.push_back({number, text("EXTNAME", number == 0 ? "PRIMARY" : "")});
      } else if (number == 0) {
        primary_cards_ = cards();
      }
    }
    if (images.empty()) throw Error("it holds no image");
    const std::vector<ImageHdu> found = candidates(images, wanted);
    if (found.empty()) {
      throw Error(concat("it has no image in HDU ", excerpt(wanted), "; give --hdu one of ",
                         list_of(images)));
    }
    if (found.size() > 1) {
      throw Error(concat("it has ", found.size(), " images, and a run takes one; give --hdu the ",
                         "number of one of ", list_of(found)));
    }
    call(fits_movabs_hdu, file_, found[0].number + 1, nullptr);
  }

  [[nodiscard]] FitsHdu place() const {
    LONGLONG start = 0;
    call(fits_get_hduaddrll, file_, &start, nullptr, nullptr);
    return {start, std::min<Index>(extent().end, held_), cards()};
  }

  [[nodiscard]] OwnedData read() const {
    int bitpix = 0;
    call(fits_get_img_type, file_, &bitpix);
    const weft_dtype stored = fits_stored_type(bitpix);
    int ignored = 0;
    const bool is_compressed = fits_is_compressed_image(file_, &ignored) != 0;

    OwnedData result;
    const weft_dtype floats = bitpix > 16 || bitpix == -64 ? dtype_of<double>() : dtype_of<float>();
    weft_dtype dtype = scaled_type(stored, floats);
    const bool has_blanks = bitpix > 0 && !(text("BLANK", "") + text("ZBLANK", "")).empty();
    if (has_blanks && dtype.code != WEFT_FLOAT) {
      result.attributes.emplace_back("integers", name_of(std::exchange(dtype, floats)));
    }
    result.tensor = result.allocate(dtype, shape());
    // Plain floats have NaNs of their own, and cfitsio's search for them would alter infinities.
    const bool finds_blanks = dtype.code == WEFT_FLOAT && (has_blanks || is_compressed);
    float nan32 = NAN;
    double nan64 = NAN;
    void* nan = dtype.bits == 32 ? static_cast<void*>(&nan32) : &nan64;
    call(fits_read_img, file_, code_of(dtype), 1, result.tensor.size(),
         finds_blanks ? nan : nullptr, result.tensor.bytes(), &ignored);
    result.attributes.emplace_back("fits-header", cards());
    if (!primary_cards_.empty()) result.attributes.emplace_back("fits-primary", primary_cards_);
    return result;
  }

 private:
  struct Extent {
    LONGLONG start = 0, end = 0;
  };

  static int code_of(weft_dtype dtype) {
    if (dtype.code == WEFT_FLOAT) return dtype.bits == 32 ? TFLOAT : TDOUBLE;
    const bool is_signed = dtype.code == WEFT_INT;
    if (dtype.bits == 8) return is_signed ? TSBYTE : TBYTE;
    if (dtype.bits == 16) return is_signed ? TSHORT : TUSHORT;
    if (dtype.bits == 32) return is_signed ? TINT : TUINT;
    return is_signed ? TLONGLONG : TULONGLONG;
  }

  /// Integers stay integers if BZERO only turns signed into unsigned, or the reverse.
  [[nodiscard]] weft_dtype scaled_type(weft_dtype stored, weft_dtype floats) const {
    if (number("BSCALE", 1) != 1) return floats;
    const double zero = number("BZERO", 0);
    if (zero == 0) return stored;
    if (stored.code == WEFT_FLOAT || zero != fits_sign_offset(stored.bits)) return floats;
    stored.code = stored.code == WEFT_INT ? WEFT_UINT : WEFT_INT;
    return stored;
  }

  /// The start and the end of the HDU's data, in bytes.
  [[nodiscard]] Extent extent() const {
    Extent data;
    call(fits_get_hduaddrll, file_, nullptr, &data.start, &data.end);
    return data;
  }

  /// Whether another HDU follows. Any other bytes after an HDU are padding.
  [[nodiscard]] bool extension_follows() const {
    const std::string_view next = content_.substr(std::min<Index>(extent().end, held_));
    if (next.empty() || !std::string_view("XTENSION").starts_with(next.substr(0, 8))) return false;
    if (next.size() < fits_block) throw Truncated();
    return true;
  }

  /// Throws if the file ends before the HDU's data does. It uses the header as it is stored, which
  /// for a compressed image is a table's.
  void require_whole() const {
    const auto [start, end] = extent();
    if (end <= held_) return;
    const double axes = number("NAXIS", 0);
    double count = axes > 0 ? 1 : 0;
    for (int axis = 1; axis <= axes; ++axis) count *= number(concat("NAXIS", axis).c_str(), 0);
    const double bytes = std::abs(number("BITPIX", 8)) / 8 * (count + number("PCOUNT", 0));
    if (static_cast<double>(held_ - start) < bytes) throw Truncated();
  }

  [[nodiscard]] bool has_pixels() const {
    const std::vector<Index> extents = shape();
    return !extents.empty() && std::ranges::count(extents, 0) == 0;
  }

  /// The image's shape in NumPy's order, in which FITS's first axis comes last.
  [[nodiscard]] std::vector<Index> shape() const {
    std::array<LONGLONG, WEFT_MAX_DIMS> extents{};
    int axes = 0;
    call(fits_get_img_paramll, file_, WEFT_MAX_DIMS, nullptr, &axes, extents.data());
    if (axes < 0 || axes > WEFT_MAX_DIMS) {
      throw Error(concat("it has ", axes, " axes, and ", +WEFT_MAX_DIMS, " is the most"));
    }
    return {extents.rend() - axes, extents.rend()};
  }

  [[nodiscard]] std::string text(const char* key, const char* otherwise) const {
    std::array<char, FLEN_VALUE> value{};
    int status = 0;
    fits_read_key(file_, TSTRING, key, value.data(), nullptr, &status);
    return status == 0 ? value.data() : otherwise;
  }

  [[nodiscard]] double number(const char* key, double value) const {
    if (!text(key, "").empty()) call(fits_read_key, file_, TDOUBLE, key, &value, nullptr);
    return value;
  }

  /// The header cards, one on each line. A compressed image has the cards from before its
  /// compression.
  [[nodiscard]] std::string cards() const {
    char* header = nullptr;
    int count = 0;
    call(fits_convert_hdr2str, file_, 0, nullptr, 0, &header, &count);
    const std::unique_ptr<char, void (*)(void*)> owner(header, std::free);
    const std::string_view all = header;
    std::string lines;
    for (std::size_t at = 0; at < all.size(); at += fits_card) {
      const std::string_view card = all.substr(at, fits_card);
      lines.append(card.substr(0, card.find_last_not_of(' ') + 1)) += '\n';
    }
    return lines;
  }

  std::string_view content_;
  Index held_;
  std::string padded_;
  std::string primary_cards_;  // Kept if the primary HDU has no image.
  void* memory_ = nullptr;     // cfitsio keeps the addresses of these two.
  std::size_t size_ = 0;
  fitsfile* file_ = nullptr;
};

OwnedData decode(std::string_view content, const std::string& hdu) {
  Reader reader(content);
  reader.find(hdu);
  return reader.read();
}

FitsHdu locate(std::string_view content, const std::string& hdu) {
  Reader reader(content);
  reader.find(hdu);
  return reader.place();
}

}  // namespace
}  // namespace weft::formats

extern "C" WEFT_EXPORT const weft::formats::FitsCodec weft_codec_cfitsio{weft::formats::decode,
                                                                         weft::formats::locate};
