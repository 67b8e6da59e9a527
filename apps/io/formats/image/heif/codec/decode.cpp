#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "files/text.hpp"
#include "formats/image/heif/codec/heif.hpp"
#include "image/colour/colour.hpp"
#include "image/pixels.hpp"

namespace weft::formats {
namespace {

/// dav1d, which libheif prefers, prints its own complaints about a damaged file, and aom does not.
/// Null if aom is not installed.
const char* quiet_av1_decoder() {
  std::array<const heif_decoder_descriptor*, 8> decoders{};
  const int count =
      heif_get_decoder_descriptors(heif_compression_AV1, decoders.data(), decoders.size());
  for (int i = 0; i < count; ++i) {
    const char* name = heif_decoder_descriptor_get_id_name(decoders[i]);
    if (name != nullptr && std::string_view(name) == "aom") return name;
  }
  return nullptr;
}

class HeifFile {
 public:
  HeifFile(std::string_view content, int threads) : content_(content) {
    heif_context_set_max_decoding_threads(context_.get(), threads > 1 ? threads : 0);
    check(heif_context_read_from_memory_without_copy(context_.get(), content.data(), content.size(),
                                                     nullptr));
  }

  [[nodiscard]] bool is_animation() const { return has_brand("avis") || has_brand("msf1"); }

  /// libheif 1.15 passes over an alpha plane that does not fit its picture.
  [[nodiscard]] bool names_alpha() const {
    const std::string_view boxes = content_.substr(0, content_.find("mdat"));
    return boxes.find("auxiliary:alpha") < boxes.size() ||
           boxes.find("2015:auxid:1") < boxes.size();
  }

  /// The pictures that stand for themselves, in the file's order.
  [[nodiscard]] std::vector<HeifHandle> pages() const {
    std::vector<heif_item_id> ids(heif_context_get_number_of_top_level_images(context_.get()));
    heif_context_get_list_of_top_level_image_IDs(context_.get(), ids.data(),
                                                 static_cast<int>(ids.size()));
    std::vector<HeifHandle> handles;
    for (const heif_item_id id : ids) {
      heif_image_handle* handle = nullptr;
      check(heif_context_get_image_handle(context_.get(), id, &handle));
      handles.emplace_back(handle);
    }
    if (handles.empty()) throw Error("it has no picture of a kind that libheif supports");
    return handles;
  }

  /// The picture is cropped, turned and mirrored as the container says.
  [[nodiscard]] HeifImage decode(const HeifHandle& handle, heif_colorspace space,
                                 heif_chroma chroma) const {
    const HeifPointer<heif_decoding_options, heif_decoding_options_free> settings(
        heif_decoding_options_alloc());
    if (is_av1()) settings->decoder_id = quiet_av1_decoder();
    heif_image* image = nullptr;
    check(heif_decode_image(handle.get(), &image, space, chroma, settings.get()));
    return HeifImage(image);
  }

 private:
  [[nodiscard]] bool has_brand(const char* brand) const {
    const int size = static_cast<int>(std::min<std::size_t>(content_.size(), 1024));
    return heif_has_compatible_brand(reinterpret_cast<const std::uint8_t*>(content_.data()), size,
                                     brand) == 1;
  }

  [[nodiscard]] bool is_av1() const { return has_brand("avif") || has_brand("avis"); }

  void check(const heif_error& error) const {
    if (error.code == heif_error_Ok) return;
    if (heif_have_decoder_for_format(is_av1() ? heif_compression_AV1 : heif_compression_HEVC) ==
        0) {
      throw Error(concat("libheif has no decoder for it; install the package libheif-plugin-",
                         is_av1() ? "aomdec" : "libde265"));
    }
    if (error.subcode == heif_suberror_End_of_data) throw Error("it is truncated");
    if (error.subcode == heif_suberror_No_meta_box && is_animation())
      throw Error("it is an animation without a still picture, which is not supported; convert it");
    const std::string_view message = trim(error.message);
    const std::string cause =
        printable(trim(message.substr(message.rfind(':') + 1)).substr(0, 100));
    if (error.code == heif_error_Decoder_plugin_error)
      throw Error("its compressed data is damaged");
    if (error.code == heif_error_Invalid_input)
      throw Error(concat("it is damaged or truncated (", cause, ')'));
    throw Error(concat("the installed libheif does not support it (", cause, "); convert it"));
  }

  std::string_view content_;
  HeifContext context_ = new_heif_context();
};

/// Some programs do not mark a grid's tiles as hidden, and libheif then lists them too. They are
/// known by being just enough to cover the main picture.
void leave_out_tiles(std::vector<HeifHandle>& pages) {
  const auto is_main = [](const HeifHandle& page) {
    return heif_image_handle_is_primary_image(page.get()) != 0;
  };
  const auto main = std::ranges::find_if(pages, is_main);
  if (main == pages.end() || pages.size() < 3) return;
  const auto is_tile = [&](const HeifHandle& page) {
    const auto count = [&](auto extent) {
      return std::ceil(1.0 * extent(main->get()) / std::max(extent(page.get()), 1));
    };
    return count(heif_image_handle_get_ispe_width) * count(heif_image_handle_get_ispe_height) ==
           static_cast<double>(pages.size() - 1);
  };
  if (std::ranges::count_if(pages, is_tile) == std::ssize(pages) - 1)
    std::erase_if(pages, std::not_fn(is_main));
}

void read_metadata(const heif_image_handle* handle, Image& image) {
  Metadata& metadata = image.metadata;
  metadata.profile.resize(heif_image_handle_get_raw_color_profile_size(handle));
  if (!metadata.profile.empty())
    heif_image_handle_get_raw_color_profile(handle, metadata.profile.data());

  std::vector<heif_item_id> ids(heif_image_handle_get_number_of_metadata_blocks(handle, nullptr));
  heif_image_handle_get_list_of_metadata_block_IDs(handle, nullptr, ids.data(),
                                                   static_cast<int>(ids.size()));
  for (const heif_item_id id : ids) {
    std::string block(heif_image_handle_get_metadata_size(handle, id), '\0');
    if (block.empty() ||
        heif_image_handle_get_metadata(handle, id, block.data()).code != heif_error_Ok)
      continue;
    using namespace std::string_view_literals;
    if (heif_image_handle_get_metadata_type(handle, id) == "Exif"sv) {
      // An offset to the TIFF header comes first, but not all programs get it right.
      metadata.exif = block.erase(0, std::min(block.find("II*\0"sv), block.find("MM\0*"sv)));
    } else if (heif_image_handle_get_metadata_content_type(handle, id) == "application/rdf+xml"sv) {
      metadata.xmp = block;
    } else {
      image.note_unkept("its maker's own metadata");
    }
  }
  if (heif_image_handle_get_number_of_auxiliary_images(handle,
                                                       LIBHEIF_AUX_IMAGE_FILTER_OMIT_ALPHA) > 0)
    image.note_unkept("its depth map, gain map or mattes");
}

/// The container's description counts before the compressed stream's. Null if there is neither.
HeifColours colours_of(const HeifHandle& handle, const HeifImage& decoded) {
  heif_color_profile_nclx* colours = nullptr;
  if (heif_image_handle_get_nclx_color_profile(handle.get(), &colours).code == heif_error_Ok ||
      heif_image_get_nclx_color_profile(decoded.get(), &colours).code == heif_error_Ok) {
    return HeifColours(colours);
  }
  return nullptr;
}

/// Adds a profile for colours that are only named, unless they are sRGB.
void describe_colours(const heif_color_profile_nclx& colours, Image& image, Options& kept) {
  // libheif takes any matrix that it does not know for the one of BT.601.
  constexpr std::array known_matrices{0, 1, 2, 4, 5, 6, 7, 9, 12};
  const int matrix = colours.matrix_coefficients;
  const bool is_grey = image.tensor.shape(2) < 3;
  if (std::ranges::count(known_matrices, matrix) == 0 && !is_grey &&
      (matrix != heif_matrix_coefficients_YCgCo || image.white)) {
    throw Error(concat("its colour matrix, number ", matrix, ", is not supported; convert it"));
  }
  if (!image.metadata.profile.empty()) return;
  const VideoColours named{colours.color_primaries, colours.transfer_characteristics};
  image.metadata.profile = profile_for(named);
  if (image.metadata.profile.empty()) return;
  kept.insert(kept.end(), {{"primaries", named.primaries}, {"transfer", named.transfer}});
}

/// Copies planes of one size and depth, each with `width` channels, into the image.
void take_planes(const HeifImage& decoded, const std::vector<heif_channel>& planes, Index width,
                 Image& image) {
  const int bits = heif_image_get_bits_per_pixel_range(decoded.get(), planes[0]);
  image.white = bits > 8 ? std::optional((Index{1} << bits) - 1) : std::nullopt;
  const Tensor pixels = image.tensor =
      image.allocate(bits > 8 ? dtype_of<std::uint16_t>() : dtype_of<std::uint8_t>(),
                     {heif_image_get_height(decoded.get(), planes[0]),
                      heif_image_get_width(decoded.get(), planes[0]), width * std::ssize(planes)});
  const Index piece = (planes.size() == 1 ? pixels.row_bytes() : width * pixels.dtype().bits / 8);
  const Index pieces = pixels.row_bytes() / piece / std::ssize(planes);
  for (Index p = 0; p < std::ssize(planes); ++p) {
    int stride = 0;
    const std::uint8_t* plane = heif_image_get_plane_readonly(decoded.get(), planes[p], &stride);
    for (Index y = 0; y < pixels.shape(0); ++y) {
      for (Index i = 0; i < pieces; ++i) {
        std::memcpy(pixels.bytes() + ((y * pieces + i) * std::ssize(planes) + p) * piece,
                    plane + y * stride + i * piece, piece);
      }
    }
  }
}

/// Video has black at 16 and white at 235, of 256 levels.
void expand_video_range(const Image& grey) {
  const auto top = static_cast<double>(grey.white.value_or(255));
  const double step = (top + 1) / 256;
  visit_pixel_type(grey.tensor, [&]<class T>(T) {
    for (Index i = 0; i < grey.tensor.size(); i += grey.tensor.shape(2)) {
      T& sample = grey.tensor.data<T>()[i];
      sample = static_cast<T>(std::clamp((sample / step - 16) / 219 * top + 0.5, 0.0, top));
    }
  });
}

/// Whether the picture is stored without chroma, and its alpha is as large and as deep.
bool is_plain_grey(const HeifImage& stored, const std::vector<heif_channel>& planes) {
  return heif_image_get_chroma_format(stored.get()) == heif_chroma_monochrome &&
         std::ranges::all_of(std::array{heif_image_get_bits_per_pixel_range, heif_image_get_width,
                                        heif_image_get_height},
                             [&](auto get) {
                               return get(stored.get(), planes.front()) ==
                                      get(stored.get(), planes.back());
                             });
}

/// The finest of HEVC's chroma formats in the file: 1 for 4:2:0, 2 for 4:2:2 and 3 for 4:4:4.
/// libheif 1.15 does not tell it. It is in each decoder configuration, which starts with version 1.
Index hevc_chroma_format(std::string_view content) {
  constexpr std::string_view configuration = "hvcC\1";
  constexpr std::size_t place = 20;
  Index finest = 0;
  for (auto at = content.find(configuration); at < content.size() && at + place < content.size();
       at = content.find(configuration, at + 1)) {
    finest = std::max<Index>(finest, content[at + place] & 3);
  }
  return finest;
}

void read_pixels(const HeifFile& file, const HeifHandle& handle, Options kept, Image& image) {
  const bool has_alpha = image.alpha != Alpha::none;
  const auto layouts =
      heif_image_handle_get_luma_bits_per_pixel(handle.get()) > 8
          ? std::pair{heif_chroma_interleaved_RRGGBB_LE, heif_chroma_interleaved_RRGGBBAA_LE}
          : std::pair{heif_chroma_interleaved_RGB, heif_chroma_interleaved_RGBA};
  HeifImage decoded =
      file.decode(handle, heif_colorspace_RGB, has_alpha ? layouts.second : layouts.first);
  take_planes(decoded, {heif_channel_interleaved}, has_alpha ? 4 : 3, image);

  // libheif 1.15 tells whether a picture is grey only by decoding it as it is stored.
  if (!has_colour(image.tensor.rows(image.tensor.shape(0) / 2, 1))) {
    decoded = file.decode(handle, heif_colorspace_undefined, heif_chroma_undefined);
    std::vector planes{heif_channel_Y};
    if (has_alpha) planes.push_back(heif_channel_Alpha);
    if (is_plain_grey(decoded, planes)) take_planes(decoded, planes, 1, image);
  }
  if (suits_channels(image.metadata.profile, 1) && image.tensor.shape(2) >= 3) {  // A grey grid.
    image.replace_samples(converted_pixels(image.tensor, image.tensor.dtype(), has_alpha ? 2 : 1));
  }
  kept.emplace_back("bits", std::bit_width<std::uint64_t>(image.white.value_or(255)));
  if (const HeifColours colours = colours_of(handle, decoded)) {
    if (image.tensor.shape(2) < 3 && colours->full_range_flag == 0) expand_video_range(image);
    describe_colours(*colours, image, kept);
  }
  image.attributes.emplace_back("heif", std::move(kept));
}

}  // namespace

Image decode_heif(std::string_view content, Purpose purpose, const FileOptions& options) {
  const HeifFile file(content, options.threads);
  std::vector<HeifHandle> pages = file.pages();
  leave_out_tiles(pages);
  Image image;
  image.pages = std::ssize(pages);
  require_page(image.pages, image.pages, "pictures", options);
  const HeifHandle& handle = pages[image.pages > 1 ? options.page.value_or(1) - 1 : 0];
  if (file.is_animation()) {
    if (!options.page || *options.page > image.pages)
      throw Error("it is an animation, and a run takes one frame; give --page 1 for the first");
    image.note_unkept("its other frames");
  }
  read_metadata(handle.get(), image);
  if (purpose == Purpose::description) return image;

  require_picture_size(heif_image_handle_get_height(handle.get()),
                       heif_image_handle_get_width(handle.get()));
  image.orientation = 1;  // The EXIF data only repeats the container's rotation.
  if (heif_image_handle_has_alpha_channel(handle.get()) != 0) {
    const bool is_multiplied = heif_image_handle_is_premultiplied_alpha(handle.get()) != 0;
    image.alpha = is_multiplied ? Alpha::premultiplied : Alpha::straight;
  } else if (image.pages == 1 && file.names_alpha() && !options.is_lossy) {
    throw Error(
        "libheif does not support its alpha, which has another size or rotation than its colours; "
        "convert it, or give --lossy to leave alpha out");
  }
  read_pixels(file, handle, {{"chroma", hevc_chroma_format(content)}}, image);
  if (image.alpha == Alpha::premultiplied && image.white) {  // Dividing needs the type's white.
    const Index own_white = *image.white;
    image.replace_samples(stretched(image.tensor, own_white));
    image.white.reset();
  }
  return image;
}

}  // namespace weft::formats
