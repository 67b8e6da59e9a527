// Reads and writes WebP files with libwebp.
#include <webp/decode.h>
#include <webp/demux.h>
#include <webp/encode.h>
#include <webp/mux.h>

#include <algorithm>
#include <memory>

#include "files/text.hpp"
#include "image/image.hpp"
#include "image/pixels.hpp"

namespace weft::formats {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

constexpr std::array metadata_chunks{std::pair{"ICCP", &Metadata::profile},
                                     std::pair{"EXIF", &Metadata::exif},
                                     std::pair{"XMP ", &Metadata::xmp}};

WebPData data_of(std::string_view bytes) {
  return {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
}

std::string string_of(const WebPData& data) { return {data.bytes, data.bytes + data.size}; }

void require_sound(bool is_sound) {
  if (!is_sound) throw Error("its WebP data is damaged; copy or export it again");
}

void read_metadata(const WebPDemuxer* file, Metadata& metadata) {
  for (const auto& [type, member] : metadata_chunks) {
    WebPChunkIterator found;
    if (WebPDemuxGetChunk(file, type, 1, &found) != 0) metadata.*member = string_of(found.chunk);
  }
  metadata.drop_exif_prefix();
}

/// libwebp cannot list the chunks that it does not know.
void note_other_chunks(const Bytes& file, std::size_t end, Image& image) {
  constexpr std::array known{"VP8 ", "VP8L", "VP8X", "ALPH", "ICCP", "EXIF", "XMP "};
  for (std::size_t at = 12; at + 8 <= end; at += 8 + (file.number(at + 4, 4) + 1) / 2 * 2) {
    if (const std::string_view type = file.text(at, 4); std::ranges::count(known, type) == 0)
      image.note_unkept(concat("its metadata, such as the chunk ", excerpt(type)));
  }
  if (end + 1 < file.all.size()) image.note_unkept("the data after its picture");
}

void read_still(const WebPData& data, Image& image) {
  const Tensor& pixels = image.tensor;
  const auto decode = pixels.shape(2) == 4 ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
  require_sound(decode(data.bytes, data.size, pixels.data<std::uint8_t>(), pixels.size(),
                       static_cast<int>(pixels.row_bytes())) != nullptr);
}

/// A frame is drawn over those before it. `number` counts from 1.
void read_frame(const WebPData& data, Index number, Image& image) {
  const Owned<WebPAnimDecoder> decoder(WebPAnimDecoderNew(&data, nullptr), WebPAnimDecoderDelete);
  require_sound(decoder != nullptr);
  std::uint8_t* rgba = nullptr;
  for (int time = 0; number > 0; --number)
    require_sound(WebPAnimDecoderGetNext(decoder.get(), &rgba, &time) != 0);
  const Tensor canvas(rgba, {image.tensor.shape(0), image.tensor.shape(1), 4});
  // A frame that does not fill the canvas leaves transparency, whatever the header says.
  if (image.tensor.shape(2) == 3 && has_transparency(canvas))
    image.tensor = image.allocate(canvas.dtype(), canvas.shape());
  pack(canvas.slice(2, 0, image.tensor.shape(2)), image.tensor.bytes());
}

Image decode(std::string_view content, Purpose /*purpose*/, const FileOptions& options) {
  const Bytes bytes{content, false};
  const std::size_t end = 8 + bytes.number(4, 4);
  if (end > content.size()) throw Truncated();
  const WebPData data = data_of(content);
  WebPBitstreamFeatures header;
  require_sound(WebPGetFeatures(data.bytes, data.size, &header) == VP8_STATUS_OK);
  require_picture_size(header.height, header.width);

  Image image;
  note_other_chunks(bytes, end, image);
  if (const Owned<WebPDemuxer> file(WebPDemux(&data), WebPDemuxDelete); file) {
    read_metadata(file.get(), image.metadata);
    image.pages = WebPDemuxGetI(file.get(), WEBP_FF_FRAME_COUNT);
  }
  require_page(image.pages, image.pages, "frames", options);
  image.tensor = image.allocate(dtype_of<std::uint8_t>(),
                                {header.height, header.width, header.has_alpha != 0 ? 4 : 3});
  if (header.has_animation != 0) {
    read_frame(data, image.pages > 1 ? options.page.value_or(1) : 1, image);
  } else {
    read_still(data, image);
  }
  if (image.tensor.shape(2) == 4) image.alpha = Alpha::straight;
  return image;
}

std::string compressed(const Tensor& pixels, std::optional<int> quality) {
  WebPConfig config;
  WebPPicture picture;
  if (WebPConfigInit(&config) == 0 || WebPPictureInit(&picture) == 0)
    throw Error("libwebp has another version than Weft was built with; build Weft again");
  constexpr int usual_effort = 70;  // Without loss, the quality is the effort.
  config.quality = static_cast<float>(quality.value_or(usual_effort));
  // The colours of transparent pixels are kept too.
  config.lossless = config.exact = picture.use_argb = quality ? 0 : 1;
  picture.height = static_cast<int>(pixels.shape(0));
  picture.width = static_cast<int>(pixels.shape(1));
  WebPMemoryWriter written;
  WebPMemoryWriterInit(&written);
  picture.writer = WebPMemoryWrite;
  picture.custom_ptr = &written;
  const Owned<WebPMemoryWriter> frees_bytes(&written, WebPMemoryWriterClear);
  const Owned<WebPPicture> frees_pixels(&picture, WebPPictureFree);

  const auto take = pixels.shape(2) == 4 ? WebPPictureImportRGBA : WebPPictureImportRGB;
  if (take(&picture, pixels.data<std::uint8_t>(), static_cast<int>(pixels.row_bytes())) == 0)
    throw std::bad_alloc();
  if (WebPEncode(&config, &picture) != 0) return string_of({written.mem, written.size});
  if (picture.error_code <= VP8_ENC_ERROR_BITSTREAM_OUT_OF_MEMORY) throw std::bad_alloc();
  throw InputError("it has more detail than a WebP file can hold; use .png, or a lower --quality");
}

std::string encode(const Image& image, std::string_view /*extension*/, const FileOptions& options) {
  if (std::max(image.tensor.shape(0), image.tensor.shape(1)) > WEBP_MAX_DIMENSION)
    throw InputError("a WebP file has at most 16383 pixels on a side; use .png or .tif");
  const std::string bare = compressed(image.tensor, options.quality);
  const auto check = [](WebPMuxError status) {
    if (status != WEBP_MUX_OK) throw Error("libwebp could not add its metadata");
  };
  WebPData data = data_of(bare);
  const Owned<WebPMux> file(WebPMuxCreate(&data, 0), WebPMuxDelete);
  for (const auto& [type, member] : metadata_chunks) {
    data = data_of(image.metadata.*member);
    if (data.size > 0) check(WebPMuxSetChunk(file.get(), type, &data, 0));
  }
  check(WebPMuxAssemble(file.get(), &data));
  const Owned<WebPData> frees_bytes(&data, WebPDataClear);
  return string_of(data);
}

}  // namespace
}  // namespace weft::formats

extern "C" WEFT_EXPORT const weft::formats::ImageCodec weft_codec_webp{weft::formats::decode,
                                                                       weft::formats::encode};
