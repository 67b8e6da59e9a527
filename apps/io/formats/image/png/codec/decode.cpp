#include <png.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "formats/image/png/codec/chunks.hpp"
#include "formats/image/png/codec/module.hpp"

namespace weft::formats {
namespace {

/// libpng's reader. It hands over the ancillary chunks as they are, since libpng would drop or
/// alter those that it has doubts about.
class Reader {
 public:
  explicit Reader(std::string_view content)
      : rest_(content),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, on_warning)),
        info_(png_create_info_struct(png_)) {
    png_set_read_fn(png_, this, on_read);
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_chunk_malloc_max(png_, std::max<std::size_t>(content.size(), 1 << 23));
    png_set_read_user_chunk_fn(png_, this, on_chunk);
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Image read(Purpose purpose) {
    if (info_ == nullptr) throw std::bad_alloc();
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    if (purpose == Purpose::description)
      png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER,
                                  reinterpret_cast<png_const_bytep>("IDAT"), 1);
    png_read_info(png_, info_);
    is_past_header_ = true;
    const int bits = png_get_bit_depth(png_, info_);
    if (png_get_color_type(png_, info_) == PNG_COLOR_TYPE_PALETTE)
      image_.note_unkept("its palette");
    if (bits < 8) image_.note_unkept(concat("its depth of ", bits, " bits"));
    if (purpose != Purpose::description) read_pixels(purpose, bits);
    png_read_end(png_, info_);
    if (!rest_.empty()) image_.note_unkept("the data after its picture");
    if (image_.metadata.profile.empty()) image_.metadata.profile = profile_from_chunks(copied_);
    if (!copied_.empty()) image_.attributes.emplace_back("png", std::move(copied_));
    return std::move(image_);
  }

 private:
  void require_room_for_pixels() const {
    const Index rows = png_get_image_height(png_, info_);
    const Index columns = png_get_image_width(png_, info_);
    require_picture_size(rows, columns);
    constexpr std::size_t best_compression = 1032;
    if (png_get_rowbytes(png_, info_) * rows > best_compression * (rest_.size() + 1)) {
      throw Error(concat("it is truncated or damaged: ", rest_.size(),
                         " bytes of PNG data cannot hold ", columns, " x ", rows,
                         " pixels; copy or export it again"));
    }
  }

  void read_pixels(Purpose purpose, int bits) {
    require_room_for_pixels();
    if (purpose != Purpose::labels) {
      png_set_expand(png_);  // To 8 bits, from a palette to colours, and from a key to alpha.
    } else {
      png_set_packing(png_);
    }
    if (std::endian::native == std::endian::little) png_set_swap(png_);
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    const Index rows = png_get_image_height(png_, info_);
    const Index channels = png_get_channels(png_, info_);
    if (channels % 2 == 0) image_.alpha = Alpha::straight;
    const weft_dtype dtype = bits == 16 ? dtype_of<std::uint16_t>() : dtype_of<std::uint8_t>();
    image_.tensor = image_.allocate(dtype, {rows, png_get_image_width(png_, info_), channels});
    auto* pixels = reinterpret_cast<png_bytep>(image_.tensor.bytes());
    const Index row_bytes = image_.tensor.row_bytes();
    for (Index i = 0; i < passes * rows; ++i)
      png_read_row(png_, pixels + i % rows * row_bytes, nullptr);
  }

  static Reader& of(png_structp png) { return *static_cast<Reader*>(png_get_error_ptr(png)); }

  static void on_read(png_structp png, png_bytep to, std::size_t size) {
    std::string_view& rest = of(png).rest_;
    std::memcpy(to, Bytes{rest}.text(0, size).data(), size);
    rest.remove_prefix(size);
  }

  static int on_chunk(png_structp png, png_unknown_chunkp chunk) {
    Reader& self = of(png);
    const std::string_view type(reinterpret_cast<const char*>(chunk->name), 4);
    if (type == "IDAT") return 1;  // It only comes here if the pixels are skipped.
    if (type[0] <= 'Z') {
      throw Error(concat("it needs the chunk '", type, "', which is no part of the PNG standard; ",
                         "save it as a plain PNG"));
    }
    // An animation's first picture is not a frame unless a frame's header comes before it.
    if (type == "fcTL" && self.is_past_header_) ++self.image_.pages;
    if (!std::exchange(self.has_bad_checksum_, false)) {
      read_ancillary_chunk(type, {reinterpret_cast<const char*>(chunk->data), chunk->size},
                           self.image_, self.copied_);
    }
    return 1;
  }

  [[noreturn]] static void on_error(png_structp /*png*/, const char* message) {
    if (std::string_view(message).ends_with("of memory")) throw std::bad_alloc();
    throw Error(concat("it is damaged (", message, "); copy or export it again"));
  }

  /// libpng only warns of some damage to the pixels and their transparency.
  static void on_warning(png_structp png, const char* message) {
    const std::string_view text = message;
    if (text == "tRNS: CRC error" || (text.starts_with("IDAT") && text.find("check") < text.size()))
      on_error(png, message);
    of(png).has_bad_checksum_ |= text.ends_with("CRC error");
  }

  std::string_view rest_;
  Image image_;
  Value::List copied_;
  bool is_past_header_ = false;
  bool has_bad_checksum_ = false;  // In the chunk that is about to be handed over.
  png_structp png_;
  png_infop info_;
};

}  // namespace

Image decode_png(std::string_view content, Purpose purpose, const FileOptions& options) {
  Image image = Reader(content).read(purpose);
  require_page(image.pages, 1, "frames", options);
  return image;
}

}  // namespace weft::formats
