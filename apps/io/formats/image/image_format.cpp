// Registers the image formats, as two families.
#include "formats/data_file.hpp"
#include "formats/format.hpp"
#include "formats/image/image_array.hpp"
#include "formats/image/image_file.hpp"

namespace weft::formats {
namespace {

template <bool holds_floats>
Match recognise_image(std::string_view content, const std::string& extension) {
  const ImageFormat* named = find_image_format(extension);
  const bool is_of_family = (named != nullptr && named->holds_floats()) == holds_floats;
  return is_of_family && signature_of(content) != Signature::none ? Match::short_signature
                                                                  : Match::none;
}

Decoded read_image_data(std::string_view content, PortKind kind, const FileOptions& options) {
  const bool as_array = kind == PortKind::array;
  const DecodedImage image = decode_image(
      std::string(content), as_array ? Decoding::samples : Decoding::faithful, options);
  return {data_from(image, signature_of(content), as_array), image.container.pages};
}

Source write_image_data(const WriteRequest& request) {
  const ImageFormat& format = *find_image_format(request.extension);
  if (request.kind == PortKind::array)
    return source_of(encode_array_as_image(request.data, format, request.options));
  const Tensor& pixels = request.data.tensor;
  if (pixels.ndim() > 2) require_image_shape(pixels);
  return source_of(encode_image(pixels, format, request.options));
}

std::string image_loss_in_place(std::string_view original, const std::string& extension) {
  std::string content(original);
  const Container container = inspect(content);
  if (container.pages > 1) return "its other pages or frames";
  if (!container.unread.empty()) return container.unread;
  if (!container.metadata.empty()) return container.metadata;
  return signature_of(original) == find_image_format(extension)->signature ? "" : misnamed_format;
}

/// A format that holds floats suits an array best, and any other suits an image best.
template <bool holds_floats>
Format image_family() {
  using enum PortKind;
  std::vector<std::string> extensions;
  for (const ImageFormat& format : image_formats) {
    if (format.holds_floats() == holds_floats) extensions.emplace_back(format.extension);
  }
  return {.name = "image",
          .extensions = extensions,
          .kinds = holds_floats ? std::vector{array, image, mask} : std::vector{image, mask, array},
          .default_for = holds_floats ? std::vector<PortKind>() : std::vector{image, mask},
          .recognise = recognise_image<holds_floats>,
          .read = read_image_data,
          .write = write_image_data,
          .load_writer = [] { image_codec(); },
          .loss_in_place = image_loss_in_place};
}

const RegisteredFormat integer_image_formats(image_family<false>());
const RegisteredFormat float_image_formats(image_family<true>());

}  // namespace
}  // namespace weft::formats
