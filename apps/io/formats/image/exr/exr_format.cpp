// Registers OpenEXR.
#include "image/encode.hpp"
#include "image/image_format.hpp"
#include "image/originals.hpp"

namespace weft::formats {
namespace {

const CodecModule exr_module("EXR", "OpenEXR", "libopenexr-dev");

const ImageFormat exr_images{
    .name = "OpenEXR",
    .extensions = {".exr"},
    .recognise =
        [](std::string_view content) {
          return content.starts_with("v/1\x01") ? Match::signature : Match::none;
        },
    .codec = codec_in<exr_module>,
    .least_bits = 32,
    .most_bits = 32,
    .channels = {1, 2, 3, 4},
};

/// Whether the array came from a layer of an EXR file that has no alpha. It may then have more
/// bands or more bits than a picture, as motion vectors and object ids do.
bool is_exr_pass(const Data& array) {
  const auto* has_alpha = find_item<bool>(array.attributes, "has-alpha");
  return find_item<Options>(array.attributes, "exr") != nullptr && has_alpha != nullptr &&
         !*has_alpha && meant_type(array).code == WEFT_FLOAT && array.tensor.is_dense() &&
         (array.tensor.ndim() == 2 || array.tensor.ndim() == 3);
}

std::string encode_exr_file(const WriteRequest& request) {
  if (request.kind != PortKind::array) return encode_picture(exr_images, request);
  if (!is_exr_pass(request.data)) return encode_array(exr_images, request);
  return exr_images.codec().encode({view_of(request.data)}, request.extension, request.options);
}

Source rewrite_exr(const WriteRequest& request, std::string_view original,
                   const FileOptions& read_with) {
  const auto has_passes = [&](std::string_view file) {
    return exr_images.codec()
        .decode(file, Purpose::description, {.layer = read_with.layer})
        .keeps_original;
  };
  std::string content = encode_exr_file(request);
  const auto copied = find_original(request.data);
  if (has_passes(original) && !(copied && copied->bytes == original && has_passes(content)))
    throw InputError("replacing the input would lose its other passes; write to another file");
  return source_of(std::move(content));
}

const RegisteredFormat exr_format([] {
  Format format = format_of(exr_images);
  format.part_option = "layer";
  format.write = [](const WriteRequest& request) { return source_of(encode_exr_file(request)); };
  format.loss_in_place = nullptr;  // It depends on the result, which only rewrite() sees.
  format.rewrite = rewrite_exr;
  return format;
}());

}  // namespace
}  // namespace weft::formats
