#include <algorithm>
#include <numeric>

#include "formats/image/tiff/codec/bits.hpp"
#include "formats/image/tiff/codec/codec.hpp"
#include "image/metadata.hpp"
#include "image/pixels.hpp"
#include "samples/parallel.hpp"

namespace weft::formats::tiff {
namespace {

/// The same data with at least three axes, of which the last has the samples of a pixel. Those
/// before the rows count pages.
OwnedData with_samples_last(const Data& data, bool is_picture) {
  const Tensor& tensor = data.tensor;
  const int axes = tensor.ndim();
  if (axes < 2 || tensor.size() == 0) refuse_shape(tensor, "rows x columns, and stacks of them");
  const auto* channel_axis = find_item<Index>(data.attributes, "channel-axis");
  const auto* has_alpha = find_item<bool>(data.attributes, "has-alpha");
  const bool is_grey = has_alpha != nullptr && !*has_alpha;
  const bool ends_in_samples = channel_axis != nullptr
                                   ? *channel_axis == axes - 1
                                   : is_picture || (!is_grey && tensor.shape(axes - 1) <= 4);
  OwnedData result = view_of(data);
  if (axes == 2 || !ends_in_samples) {
    if (axes == WEFT_MAX_DIMS) refuse_shape(tensor, "stacks with fewer axes");
    std::vector<Index> shape = tensor.shape();
    std::vector<Index> strides(tensor.raw().strides, tensor.raw().strides + axes);
    shape.push_back(1);
    strides.push_back(1);
    result.tensor = Tensor(tensor.bytes(), tensor.dtype(), shape, strides);
  } else if (axes == 3 && tensor.shape(2) == 4 &&
             find_item<bool>(data.attributes, "was-grey") != nullptr && !has_colour(tensor)) {
    result = converted_pixels(tensor, tensor.dtype(), 2);
    result.attributes = data.attributes;
  }
  if (result.tensor.shape().back() > 65535) refuse_shape(tensor, "up to 65535 bands");
  return result;
}

/// Appends views of rows x columns x samples, in the order of the file.
void add_strips(const Tensor& tensor, const Storage& storage, std::vector<Tensor>& strips) {
  if (tensor.ndim() > 3) {
    const weft_tensor& raw = tensor.raw();
    for (Index i = 0; i < tensor.shape(0); ++i) {
      add_strips({tensor.slice(0, i, 1).bytes(),
                  raw.dtype,
                  {raw.shape + 1, raw.shape + raw.ndim},
                  {raw.strides + 1, raw.strides + raw.ndim}},
                 storage, strips);
    }
    return;
  }
  for (Index plane = 0; plane < storage.planes; ++plane) {
    for (Index top = 0; top < storage.rows; top += storage.strip_rows) {
      strips.push_back(tensor.slice(0, top, std::min(storage.strip_rows, storage.rows - top))
                           .slice(2, plane, storage.samples / storage.planes));
    }
  }
}

std::string packed_strip(const Tensor& strip, int bits) {
  std::string dense(strip.shape(0) * strip.row_bytes(), '\0');
  pack(strip, reinterpret_cast<std::byte*>(dense.data()));
  if (bits == strip.dtype().bits) return dense;
  std::string packed;
  const Index count = strip.shape(1) * strip.shape(2);
  visit_type(strip, [&]<class T>(T) {
    for (Index y = 0; y < strip.shape(0); ++y)
      pack_bits(reinterpret_cast<const T*>(dense.data()) + y * count, bits, count, packed);
  });
  return packed;
}

/// A handle serves one thread, so each strip is compressed as a file of its own.
std::string compressed_strip(const Tensor& strip, Storage storage) {
  storage.rows = storage.strip_rows = strip.shape(0);
  Writer file;
  write_storage(file, storage);
  if (storage.compression == COMPRESSION_ZSTD) file.set(TIFFTAG_ZSTD_LEVEL, 3);  // zstd's default.
  std::string bytes = packed_strip(strip, storage.bits);
  file.check(TIFFWriteEncodedStrip(file, 0, bytes.data(), std::ssize(bytes)) > 0);
  return file.content().substr(TIFFGetStrileOffset(file, 0), TIFFGetStrileByteCount(file, 0));
}

/// tifffile's description, for a stack whose pages alone do not show its axes.
std::string description_of(const Tensor& samples, const Index* channel_axis) {
  std::vector<Index> shape = samples.shape();
  std::string axes = std::string(shape.size() - 3, 'Q') + "YXS";
  if (channel_axis != nullptr && *channel_axis >= 0 && *channel_axis < samples.ndim() - 3) {
    axes[*channel_axis] = 'C';
  } else if (samples.ndim() <= 4) {
    return "";
  }
  if (shape.back() == 1) shape.pop_back();
  return concat(R"({"shape": [)", join(shape, ", "), R"(], "axes": ")",
                axes.substr(0, shape.size()), "\"}");
}

/// The input's tags, without those that are not true of these samples.
Tags tags_for(const Tensor& samples, const Storage& storage, Origin origin, const Data& data) {
  Tags& tags = origin.tags;
  const Index axes = std::ssize(origin.shape);
  if (axes < 3 || origin.shape[axes - 3] != storage.rows ||
      origin.shape[axes - 2] != storage.columns) {
    for (const std::uint32_t number : georeference_tags) tags.erase(number);
  }
  if (described_stack(bytes_of(tags, TIFFTAG_IMAGEDESCRIPTION), storage) &&
      (origin.shape != samples.shape() || origin.type != name_of(samples.dtype()))) {
    tags.erase(TIFFTAG_IMAGEDESCRIPTION);
  }
  const std::string description =
      description_of(samples, find_item<Index>(data.attributes, "channel-axis"));
  if (!description.empty() && storage.planes == 1)
    tags.try_emplace(TIFFTAG_IMAGEDESCRIPTION, Tag{TIFF_ASCII, description});
  return tags;
}

void write_resolution(Writer& file, const Metadata& metadata, const Origin& origin) {
  std::vector<double> resolution = origin.resolution;
  int unit = RESUNIT_NONE;
  if (const auto& dpi = metadata.dpi) {
    unit = origin.resolution_unit == RESUNIT_CENTIMETER ? RESUNIT_CENTIMETER : RESUNIT_INCH;
    const double per_inch = unit == RESUNIT_CENTIMETER ? 2.54 : 1;
    resolution = {dpi->front() / per_inch, dpi->back() / per_inch};
  }
  if (resolution.size() != 2) return;
  file.set(TIFFTAG_XRESOLUTION, resolution[0]);
  file.set(TIFFTAG_YRESOLUTION, resolution[1]);
  file.set(TIFFTAG_RESOLUTIONUNIT, unit);
}

/// Adds a directory with one strip, which the writer holds.
void write_mask(Writer& file, const Tensor& validity) {
  Storage storage{{.rows = validity.shape(0),
                   .columns = validity.shape(1),
                   .bits = 1,
                   .photometric = PHOTOMETRIC_MASK}};
  storage.strip_rows = storage.rows;
  storage.compression = COMPRESSION_ADOBE_DEFLATE;
  write_storage(file, storage);
  file.set(TIFFTAG_SUBFILETYPE, FILETYPE_MASK);
  std::string bytes = packed_strip(validity, 1);
  file.check(TIFFWriteEncodedStrip(file, 0, bytes.data(), std::ssize(bytes)) > 0);
  file.check(TIFFWriteDirectory(file) == 1);
}

/// The file without its pages' strips, which have these sizes and follow the header.
std::string header_and_directories(const Storage& storage, const std::vector<Index>& sizes,
                                   Index pages, Tags tags, const Origin& origin, const Data& data) {
  const Index colours = storage.photometric == PHOTOMETRIC_RGB ? 3 : 1;
  const Metadata metadata = metadata_for(
      Tensor(nullptr, storage.dtype(), {storage.rows, storage.columns, colours}), data.attributes);
  if (!metadata.profile.empty()) tags[TIFFTAG_ICCPROFILE] = {TIFF_UNDEFINED, metadata.profile};
  if (!metadata.xmp.empty()) tags[TIFFTAG_XMLPACKET] = {TIFF_BYTE, metadata.xmp};

  const Index gap = std::reduce(sizes.begin(), sizes.end());
  constexpr Index room_for_tags = 64 << 20;
  const Index most =
      gap + 8 * std::ssize(sizes) + pages * (512 + 6 * storage.samples) + room_for_tags;
  Writer file(gap, most >= Index{1} << 32);
  tags.merge(write_exif(file, metadata.exif));
  const Index strips = std::ssize(sizes) / pages;
  for (Index page = 0; page < pages; ++page) {
    write_storage(file, storage);
    write_resolution(file, metadata, origin);
    if (page == 0) write_tags(file, tags);
    for (Index i = 0; i < strips; ++i) file.place_strip(i, sizes[page * strips + i]);
    file.check(TIFFWriteDirectory(file) == 1);
  }
  if (origin.has_mask) write_mask(file, validity_of(data.tensor).tensor);
  return file.content();
}

}  // namespace

Source encode(const WriteRequest& request) {
  const bool is_picture = request.kind != PortKind::array;
  Origin origin = origin_in(request.data.attributes);
  // Data with a format of its own, such as a transform's coefficients, does not have the input's
  // precision, place or holes.
  if (find_item<std::string>(request.data.attributes, "format") != nullptr) {
    origin.type.clear();
    origin.shape.clear();
    origin.tags.erase(gdal_no_data_tag);
    origin.has_mask = false;
  }
  const OwnedData data = with_samples_last(request.data, is_picture);
  origin.has_mask &= data.tensor.ndim() == 3;
  if (origin.shape.empty() || origin.shape.back() != data.tensor.shape().back() ||
      origin.photometric > PHOTOMETRIC_RGB)
    origin.photometric = unknown_photometric;
  StoredSamples samples = stored_samples(data, origin, is_picture, request.options.threads);
  samples.memory.insert(samples.memory.end(), data.memory.begin(), data.memory.end());
  const Storage storage = storage_for(samples, origin, request);

  std::vector<Tensor> strips;
  add_strips(samples.tensor, storage, strips);
  std::vector<Index> sizes;
  std::vector<std::string> compressed(storage.compression != COMPRESSION_NONE ? strips.size() : 0);
  in_parallel(std::ssize(compressed), request.options.threads,
              [&](Index i) { compressed[i] = compressed_strip(strips[i], storage); });
  for (std::size_t i = 0; i < strips.size(); ++i) {
    const Index row_bytes = storage.row_bytes(strips[i].shape(1) * strips[i].shape(2));
    sizes.push_back(compressed.empty() ? strips[i].shape(0) * row_bytes
                                       : std::ssize(compressed[i]));
  }
  const Index pages = samples.tensor.size() / (storage.rows * storage.columns * storage.samples);
  std::string rest = header_and_directories(
      storage, sizes, pages, tags_for(samples.tensor, storage, origin, data), origin, data);

  return [rest = std::move(rest), samples = std::move(samples), strips = std::move(strips),
          compressed = std::move(compressed)](const Sink& sink) {
    sink(std::string_view(rest).substr(0, Writer::header_size));
    for (std::size_t i = 0; i < strips.size(); ++i) {
      if (!compressed.empty()) {
        sink(compressed[i]);
      } else if (samples.bits == strips[i].dtype().bits) {
        stream_elements(strips[i], sink);
      } else {
        sink(packed_strip(strips[i], samples.bits));
      }
    }
    sink(std::string_view(rest).substr(Writer::header_size));
  };
}

}  // namespace weft::formats::tiff
