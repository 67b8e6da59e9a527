// Reads an image's pixels into place, in slabs that threads share.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "files/text.hpp"
#include "formats/fits/codec/fits_input.hpp"
#include "samples/parallel.hpp"

namespace weft::formats {
namespace {

/// How the stored numbers become the image's values.
struct Scaling {
  explicit Scaling(const FitsFile& file)
      : scale(file.number("BSCALE", 1)), zero(file.number("BZERO", 0)) {
    file.call(fits_get_img_type, &bitpix);
    // cfitsio does not check the type of a compressed image.
    if (std::ranges::count(std::array{8, 16, 32, 64, -32, -64}, bitpix) == 0)
      throw Error("it is damaged (illegal ZBITPIX); copy or export it again");
    // Floats have NaNs of their own, unless compression has turned them into integers.
    has_blanks =
        (bitpix > 0 && !file.text("BLANK").empty()) ||
        (file.is_compressed() && (!file.text("ZBLANK").empty() || file.has_column("ZBLANK")));
  }

  [[nodiscard]] weft_dtype floats() const {
    return bitpix > 16 || bitpix == -64 ? dtype_of<double>() : dtype_of<float>();
  }

  /// FITS has unsigned bytes, and wider integers that are signed. They stay integers if BZERO only
  /// turns signed into unsigned, or the reverse.
  [[nodiscard]] weft_dtype type_without_blanks() const {
    const double sign_offset = bitpix == 8 ? -128 : std::ldexp(1, bitpix - 1);
    if (bitpix < 0 || scale != 1 || (zero != 0 && zero != sign_offset)) return floats();
    const std::uint8_t code = (bitpix == 8) == (zero == 0) ? WEFT_UINT : WEFT_INT;
    return {code, static_cast<std::uint8_t>(bitpix), 1};
  }

  double scale, zero;
  int bitpix = 0;
  bool has_blanks = false;
};

/// The value that cfitsio is to give to blank pixels, or null. Its search for them would also alter
/// infinities, so it is not asked for without need.
class BlankValue {
 public:
  void* operator()(const Scaling& scaling) {
    if (!scaling.has_blanks) return nullptr;
    return scaling.floats().bits == 32 ? static_cast<void*>(&single_) : &double_;
  }

 private:
  float single_ = NAN;
  double double_ = NAN;
};

/// `slab` is dense, and `first` counts the pixels before it.
void read_plain(const FitsFile& file, const Scaling& scaling, const Tensor& slab, Index first) {
  constexpr Index stride = 1 << 16;  // So many pixels stay in the cache while they are swapped.
  int ignored = 0;
  for (Index done = 0; done < slab.size(); done += stride) {
    file.call(fits_read_img, fits_type_of(slab.dtype()).element, 1 + first + done,
              std::min(stride, slab.size() - done), BlankValue()(scaling),
              slab.bytes() + done * (slab.dtype().bits / 8), &ignored);
  }
}

/// `slab` starts at the index `first` of `axis`, and is whole along the other axes.
void read_tiles(const FitsFile& file, const Tensor& slab, int axis, Index first, int type,
                void* blank) {
  std::vector<long> low;
  std::vector<long> high;
  for (int i = slab.ndim(); i-- > 0;) {
    low.push_back(1 + (i == axis ? first : 0));
    high.push_back(low.back() + slab.shape(i) - 1);
  }
  std::vector<long> steps(low.size(), 1);
  int ignored = 0;
  file.call(fits_read_subset, type, low.data(), high.data(), steps.data(), blank, slab.bytes(),
            &ignored);
}

/// For a sound file that cfitsio cannot unpack.
[[noreturn]] void refuse_compression(const FitsFile& file) {
  throw Error(concat("cfitsio does not unpack its pixels from ", excerpt(file.text("ZCMPTYPE")),
                     " tiles; save it with GZIP_2, or as a plain image"));
}

/// Refuses the tiles that cfitsio would misread.
void require_usual_tiles(const FitsFile& file, const Scaling& scaling) {
  const int method = file.get()->Fptr->compress_type;
  if (method != RICE_1 && method != HCOMPRESS_1 && method != PLIO_1) return;
  // These methods hold only integers, and cfitsio would take their bits for those of floats.
  if (scaling.bitpix < 0 && !file.has_column("ZSCALE") && file.text("ZSCALE").empty())
    refuse_compression(file);
  if (method != PLIO_1 && file.text("ZVAL1").empty()) {
    throw Error(
        "cfitsio does not unpack its tiles without the optional card ZVAL1; save it with "
        "GZIP_2, or as a plain image");
  }
}

/// cfitsio takes ZVAL1 for Rice's block size, even if the card ZNAME1 says that it is BYTEPIX.
void mend_rice_parameters(const FitsFile& file) {
  FITSfile& state = *file.get()->Fptr;
  if (file.text("ZNAME1") != "BYTEPIX" || file.text("ZNAME2") == "BLOCKSIZE") return;
  state.rice_bytepix = std::exchange(state.rice_blocksize, 32);
}

/// cfitsio does not unpack 64-bit integers. Only gzip can hold them, and it holds them as it does
/// doubles, so cfitsio is told that they are doubles, and they are scaled here.
void read_wide_tiles(const FitsFile& file, const Scaling& scaling, const Tensor& slab, int axis,
                     Index first) {
  if (!file.text("ZCMPTYPE").starts_with("GZIP")) refuse_compression(file);
  LONGLONG blank = 0;
  const bool has_zblank = !file.text("ZBLANK").empty();
  if (scaling.has_blanks)
    file.call(fits_read_key, TLONGLONG, has_zblank ? "ZBLANK" : "BLANK", &blank, nullptr);
  constexpr float not_quantized = 9999;
  FITSfile& state = *file.get()->Fptr;
  state.zbitpix = DOUBLE_IMG;
  state.quantize_level = not_quantized;
  state.cn_zscale = state.cn_zzero = state.cn_zblank = 0;
  state.cn_bscale = 1;
  state.cn_bzero = 0;
  read_tiles(file, slab, axis, first, TDOUBLE, nullptr);

  if (slab.holds<std::int64_t>()) return;
  for (std::int64_t& value :
       std::span(reinterpret_cast<std::int64_t*>(slab.bytes()), slab.size())) {
    const double scaled = scaling.scale * static_cast<double>(value) + scaling.zero;
    const bool is_blank = scaling.has_blanks && value == blank;
    value = slab.holds<double>() ? std::bit_cast<std::int64_t>(is_blank ? NAN : scaled)
                                 : value ^ INT64_MIN;
  }
}

void read_pixels(const FitsInput& input, const Scaling& scaling, const Tensor& image, int threads) {
  int axis = 0;
  while (axis + 1 < image.ndim() && image.shape(axis) == 1) ++axis;
  const Index length = image.shape(axis);
  const Index pixels_per_index = image.size() / length;

  // A slab holds whole tiles. It has a million pixels, and so whole huge pages, if it can.
  const bool is_compressed = input.file().is_compressed();
  const Index tile =
      is_compressed ? std::clamp<Index>(input.file().get()->Fptr->tilesize[image.ndim() - 1 - axis],
                                        1, length)
                    : 1;
  const Index thickness = std::max<Index>((1 << 20) / pixels_per_index / tile, 1) * tile;
  const Index slabs = ceil_div(length, thickness);
  in_parallel(slabs, fits_is_reentrant() != 0 ? threads : 1, [&](Index i) {
    const FitsFile file(input.blocks());
    file.move_to(input.hdu());
    const Index first = i * thickness;
    const Tensor slab = image.slice(axis, first, std::min(thickness, length - first));
    if (!is_compressed) {
      read_plain(file, scaling, slab, first * pixels_per_index);
    } else if (scaling.bitpix == 64) {
      read_wide_tiles(file, scaling, slab, axis, first);
    } else {
      mend_rice_parameters(file);
      read_tiles(file, slab, axis, first, fits_type_of(image.dtype()).element,
                 BlankValue()(scaling));
    }
  });
}

}  // namespace

OwnedData read_fits(std::string_view content, const FileOptions& options) {
  const FitsInput input(content, options.hdu);
  const FitsFile& file = input.file();
  const std::vector<Index> shape = file.shape();
  require_few_axes(shape);
  const Scaling scaling(file);
  if (file.is_compressed()) require_usual_tiles(file, scaling);

  OwnedData result;
  weft_dtype dtype = scaling.type_without_blanks();
  if (scaling.has_blanks && dtype.code != WEFT_FLOAT)
    result.attributes.emplace_back("integers", name_of(std::exchange(dtype, scaling.floats())));
  result.tensor = result.allocate(dtype, shape);
  try {
    read_pixels(input, scaling, result.tensor, options.threads);
  } catch (const Error&) {
    // astropy puts such tiles in another column than cfitsio does.
    if (file.text("ZCMPTYPE") == "NOCOMPRESS") refuse_compression(file);
    throw;
  }
  result.attributes.emplace_back("fits-header", file.cards());
  if (!input.primary_cards().empty())
    result.attributes.emplace_back("fits-primary", input.primary_cards());
  return result;
}

}  // namespace weft::formats
