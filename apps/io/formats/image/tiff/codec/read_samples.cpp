// Decodes strips and tiles, which are both called blocks here.
#include <algorithm>
#include <cstring>
#include <limits>

#include "formats/image/tiff/codec/bits.hpp"
#include "samples/parallel.hpp"

namespace weft::formats::tiff {
namespace {

/// A page that is open for reading. Each thread needs its own.
class PageReader {
 public:
  PageReader(std::string_view content, const Page& page, const Layout& layout)
      : file_(content, page.directory, page.shift), page_(page), layout_(layout) {
    // libtiff fills up tables of blocks that are too short, so that they look sparse.
    may_be_sparse_ =
        !file_.said("ncorrect count for \"Strip") && !file_.said("ncorrect count for \"Tile");
    if (TIFFIsCODECConfigured(compression_) == 0) {
      throw Error(concat("libtiff does not have its compression, number ", compression_,
                         "; save it with deflate or LZW"));
    }
    if (compression_ == COMPRESSION_SGILOG || compression_ == COMPRESSION_SGILOG24)
      TIFFSetField(file_, TIFFTAG_SGILOGDATAFMT, SGILOGDATAFMT_FLOAT);
    if (file_.get<std::uint16_t>(TIFFTAG_PLANARCONFIG, 1) == PLANARCONFIG_SEPARATE)
      planes_ = layout.samples;
    is_ycbcr_ = layout.photometric == PHOTOMETRIC_YCBCR && layout.samples >= 3;
    if (is_ycbcr_ && compression_ == COMPRESSION_JPEG && planes_ == 1) {
      TIFFSetField(file_, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
      is_ycbcr_ = false;
    }
    width_ = is_tiled_ ? file_.get<std::uint32_t>(TIFFTAG_TILEWIDTH, 0) : layout.columns;
    height_ = is_tiled_ ? file_.get<std::uint32_t>(TIFFTAG_TILELENGTH, 0)
                        : std::min<Index>(file_.get(TIFFTAG_ROWSPERSTRIP, ~0U), layout.rows);
    require_picture_size(height_, width_);
    row_bytes_ = layout.row_bytes(width_ * layout.samples / planes_);
    file_.forget();
  }

  /// Throws Truncated before any memory is spent on a page that cannot be there.
  void require_blocks() const {
    const toff_t size = file_.content().size();
    for (Index i = 0; i < blocks(); ++i) {
      const Block block = block_at(i);
      if (is_missing(block)) continue;
      const toff_t offset = TIFFGetStrileOffset(file_, block.number);
      const Index least = is_raw() ? block.rows * row_bytes_ : 1;
      if (offset == 0 || offset > size || size - offset < static_cast<toff_t>(least))
        throw Truncated();
    }
  }

  /// The page's samples in the file, if they lie there as in a dense array; or else null.
  [[nodiscard]] const char* stored_array() const {
    if (!is_raw() || is_tiled_ || planes_ > 1 || !fills_type() ||
        (layout_.bits > 8 && TIFFIsByteSwapped(file_) != 0) ||
        file_.get<std::uint16_t>(TIFFTAG_FILLORDER, 1) != FILLORDER_MSB2LSB) {
      return nullptr;
    }
    const toff_t first = TIFFGetStrileOffset(file_, 0);
    for (Index i = 0; i < blocks(); ++i) {
      if (TIFFGetStrileOffset(file_, i) != first + i * height_ * row_bytes_) return nullptr;
    }
    return first > 0 ? file_.content().data() + first : nullptr;
  }

  /// Reads one of `parts` shares of the page into `to`, which is 1 x rows x columns x samples.
  void read(Index part, Index parts, const Tensor& to, double missing, bool is_lossy) {
    if (is_ycbcr_) {
      if (part == 0) read_ycbcr(to);
    } else {
      for (Index i = blocks() * part / parts; i < blocks() * (part + 1) / parts; ++i)
        read_block(block_at(i), to, missing);
    }
    // For fax, JPEG and PackBits, libtiff only warns of damage, and makes up the pixels.
    for (const char* words : {"Corrupt JPEG", "Premature", "length mismatch", "Discarding"}) {
      if (file_.said(words) && !is_lossy) file_.refuse();
    }
  }

 private:
  struct Block {
    std::uint32_t number;
    Index plane, top, left, rows, columns;
  };

  [[nodiscard]] bool is_raw() const { return compression_ == COMPRESSION_NONE && !is_ycbcr_; }
  [[nodiscard]] bool fills_type() const { return layout_.bits == layout_.dtype().bits; }

  [[nodiscard]] Index blocks() const {
    return ceil_div(layout_.rows, height_) * ceil_div(layout_.columns, width_) * planes_;
  }

  [[nodiscard]] Block block_at(Index index) const {
    const Index across = ceil_div(layout_.columns, width_);
    const Index plane = index % planes_;
    const Index left = index / planes_ % across * width_;
    const Index top = index / planes_ / across * height_;
    return {is_tiled_ ? TIFFComputeTile(file_, left, top, page_.depth, plane)
                      : TIFFComputeStrip(file_, top, plane),
            plane,
            top,
            left,
            std::min(height_, layout_.rows - top),
            std::min(width_, layout_.columns - left)};
  }

  [[nodiscard]] bool is_missing(const Block& block) const {
    return may_be_sparse_ && TIFFGetStrileOffset(file_, block.number) == 0 &&
           TIFFGetStrileByteCount(file_, block.number) == 0;
  }

  void decode(const Block& block, void* to, Index size) const {
    const auto stored = [&] {
      return Bytes{file_.content()}.text(TIFFGetStrileOffset(file_, block.number),
                                         TIFFGetStrileByteCount(file_, block.number));
    };
    bool is_done = false;
    if (depth_ > 1) {  // libtiff's own reader stops after a tile's first layer.
      std::string copy(stored());
      is_done =
          TIFFReadFromUserBuffer(file_, block.number, copy.data(), std::ssize(copy), to, size) == 1;
    } else {
      is_done = (is_tiled_ ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(file_, block.number, to,
                                                                         size) == size;
    }
    if (is_done && !file_.has_error()) return;
    stored();  // Throws if the file is cut short.
    file_.refuse();
  }

  void read_block(const Block& block, const Tensor& page, double missing) {
    const Tensor to = page.slice(1, block.top, block.rows)
                          .slice(2, block.left, block.columns)
                          .slice(3, block.plane, layout_.samples / planes_);
    const Index count = block.columns * to.shape(3);
    const unsigned char* from = nullptr;
    if (!is_missing(block)) {
      if (!is_tiled_ && planes_ == 1 && fills_type())
        return decode(block, to.bytes(), block.rows * row_bytes_);

      if (!buffer_.tensor)
        buffer_.tensor = buffer_.allocate(dtype_of<std::uint8_t>(), {depth_, height_, row_bytes_});
      decode(block, buffer_.tensor.bytes(),
             is_tiled_ ? buffer_.tensor.size() : block.rows * row_bytes_);
      from = buffer_.tensor.slice(0, page_.depth % depth_, 1).data<std::uint8_t>();
    }
    // GDAL and tifffile write 24-bit integers with the highest byte first in any file. libtiff
    // reverses the bytes if the file is big-endian.
    const bool is_little_endian = layout_.format == SAMPLEFORMAT_IEEEFP ||
                                  (layout_.bits == 24 && TIFFIsByteSwapped(file_) != 0);
    visit_type(to, [&]<class T>(T) {
      for (Index y = 0; y < block.rows; ++y) {
        T* row = to.data<T>() + y * to.stride(1);
        if (from == nullptr) {
          const T value = held_in<T>(missing);
          for (Index i = 0; i < count; ++i) row[i * planes_] = value;
        } else if (!fills_type()) {
          unpack_bits(from + y * row_bytes_, layout_.bits, is_little_endian, count, row, planes_);
        } else {
          const T* own = reinterpret_cast<const T*>(from + y * row_bytes_);
          for (Index i = 0, stride = planes_; i < count; ++i) row[i * stride] = own[i];
        }
      }
    });
  }

  /// The value, or 0 if an integer type does not have it.
  template <class T>
  static T held_in(double value) {
    using Limits = std::numeric_limits<T>;
    if (std::is_floating_point_v<T>) return static_cast<T>(value);
    if (value == static_cast<double>(Limits::max())) return Limits::max();
    const bool fits =
        value >= static_cast<double>(Limits::min()) && value < static_cast<double>(Limits::max());
    return fits ? static_cast<T>(value) : 0;
  }

  /// libtiff's converter knows the ways to subsample, and old-style JPEG.
  void read_ycbcr(const Tensor& to) {
    if (layout_.samples != 3 || layout_.bits != 8 || !to.holds<std::uint8_t>())
      throw Error("libtiff reads YCbCr only as three samples of 8 bits; save it as RGB");
    const Tensor abgr =
        buffer_.allocate(dtype_of<std::uint32_t>(), {layout_.rows, layout_.columns});
    if (TIFFReadRGBAImageOriented(file_, layout_.columns, layout_.rows, abgr.data<std::uint32_t>(),
                                  layout_.orientation, 1) != 1 ||
        file_.has_error()) {
      file_.refuse();
    }
    for (Index i = 0; i < abgr.size(); ++i)
      std::memcpy(to.bytes() + 3 * i, abgr.bytes() + 4 * i, 3);
  }

  Reader file_;
  Page page_;
  const Layout& layout_;
  std::uint16_t compression_ = file_.get<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  bool is_tiled_ = TIFFIsTiled(file_) != 0;
  Index depth_ = is_tiled_ ? std::max(file_.get(TIFFTAG_TILEDEPTH, 1U), 1U) : 1;
  bool is_ycbcr_ = false, may_be_sparse_ = false;
  Index planes_ = 1, width_ = 0, height_ = 0, row_bytes_ = 0;  // The last three are a block's.
  OwnedData buffer_;
};

}  // namespace

OwnedData read_samples(std::string_view content, std::span<const Page> pages, const Layout& layout,
                       double missing, const FileOptions& options) {
  const weft_dtype dtype = layout.dtype();
  const Index count = std::ssize(pages);
  const std::vector shape{count, layout.rows, layout.columns, layout.samples};
  const Index bytes = byte_count(dtype, shape);

  const char* stored = nullptr;
  for (Index i = 0; i < count; ++i) {
    const PageReader page(content, pages[i], layout);
    page.require_blocks();
    const char* own = page.stored_array();
    if (i == 0) stored = own;
    if (own == nullptr || stored == nullptr || own - stored != i * (bytes / count))
      stored = nullptr;
  }
  if (const Tensor view(stored, dtype, shape); stored != nullptr && is_aligned(view))
    return view_of({view});

  OwnedData samples;
  samples.tensor = samples.allocate(dtype, shape);
  constexpr Index least_share = 256 << 10;
  const auto threads = static_cast<int>(std::min<Index>(options.threads, bytes / least_share + 1));
  const Index parts = threads > 1 ? ceil_div(Index{4} * threads, count) : 1;
  in_parallel(count * parts, threads, [&](Index task) {
    PageReader(content, pages[task / parts], layout)
        .read(task % parts, parts, samples.tensor.slice(0, task / parts, 1), missing,
              options.is_lossy);
  });
  return samples;
}

}  // namespace weft::formats::tiff
