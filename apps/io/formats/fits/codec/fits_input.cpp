#include "formats/fits/codec/fits_input.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "files/text.hpp"

namespace weft::formats {
namespace {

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

int choose_image(const std::vector<ImageHdu>& images, const std::string& wanted) {
  const std::vector<ImageHdu> found = candidates(images, wanted);
  if (found.empty()) {
    throw Error(concat("it has no image in HDU ", excerpt(wanted), "; give --hdu one of ",
                       list_of(images)));
  }
  if (found.size() > 1) {
    throw Error(concat("it has ", found.size(), " images, and a run takes one; give --hdu the ",
                       "number of one of ", list_of(found)));
  }
  return found[0].number;
}

/// Some programs leave the last block short, and cfitsio reads only whole ones.
std::string_view in_whole_blocks(std::string_view content, OwnedData& owner) {
  if (content.size() < fits_block) throw Truncated();
  if (content.size() % fits_block == 0) return content;
  const std::size_t size = (content.size() / fits_block + 1) * fits_block;
  char* copy = chars_of(owner.allocate(dtype_of<char>(), {static_cast<Index>(size)}));
  std::fill(std::ranges::copy(content, copy).out, copy + size, '\0');
  return {copy, size};
}

}  // namespace

FitsInput::FitsInput(std::string_view content, const std::string& wanted)
    : content_(content), blocks_(in_whole_blocks(content, padded_)), file_(blocks_) {
  const bool has_groups = file_.text("GROUPS") == "T" && file_.number("NAXIS1", 1) == 0;
  primary_cards_ = file_.cards();
  std::vector<ImageHdu> images;
  for (int number = 0; number == 0 || extension_follows(); ++number) {
    try {
      file_.move_to(number);
    } catch (const Truncated&) {
      throw;
    } catch (const Error& failure) {
      // The HDUs after a header that cfitsio rejects cannot be found, but those before it can.
      if (images.empty()) throw;
      if (!wanted.empty() && !candidates(images, wanted).empty()) break;
      throw Error(concat("in HDU ", number, ": ", failure.what(), ", or give --hdu one of ",
                         list_of(images)));
    }
    require_whole();
    if (has_image())
      images.push_back({number, file_.text("EXTNAME", number == 0 ? "PRIMARY" : "")});
  }
  if (images.empty()) {
    throw Error(has_groups ? "it holds random groups, such as visibilities, and no image"
                           : "it holds no image");
  }
  hdu_ = choose_image(images, wanted);
  file_.move_to(hdu_);
  const bool inherits = hdu_ > 0 && file_.text("INHERIT") == "T";
  if (images[0].number == 0 && !inherits) primary_cards_.clear();
}

bool FitsInput::has_image() const {
  int type = 0;
  file_.call(fits_get_hdu_type, &type);
  if (type != IMAGE_HDU) return false;
  const std::vector<Index> shape = file_.shape();
  return !shape.empty() && std::ranges::count(shape, 0) == 0;
}

/// Any other bytes after an HDU are padding.
bool FitsInput::extension_follows() const {
  const std::string_view next =
      content_.substr(std::min<std::size_t>(file_.extent().end, content_.size()));
  if (next.empty() || !std::string_view("XTENSION").starts_with(next.substr(0, 8))) return false;
  // A last header may lack its padding, but not its END card.
  if (next.size() < fits_block &&
      next.find("END" + std::string(fits_card - 3, ' ')) == std::string_view::npos)
    throw Truncated();
  return true;
}

/// Throws if the file ends before the HDU's data does. It uses the header as it is stored, which
/// for a compressed image is a table's.
void FitsInput::require_whole() const {
  const FitsFile::Extent extent = file_.extent();
  if (extent.end <= std::ssize(content_) || extent.end == extent.data) return;
  const double axes = file_.number("NAXIS", 0);
  double count = axes > 0 ? 1 : 0;
  for (int axis = 1; axis <= axes; ++axis)
    count *= std::max(file_.number(concat("NAXIS", axis), 0), 1.0);  // Random groups have a 0.
  const double bytes = std::abs(file_.number("BITPIX", 8)) / 8 * file_.number("GCOUNT", 1) *
                       (count + file_.number("PCOUNT", 0));
  if (static_cast<double>(std::ssize(content_) - extent.data) < bytes) throw Truncated();
}

}  // namespace weft::formats

extern "C" WEFT_EXPORT const weft::formats::FitsCodec weft_codec_cfitsio{
    weft::formats::read_fits, weft::formats::write_fits, weft::formats::rewrite_fits};
