#include <algorithm>
#include <cmath>
#include <limits>

#include "formats/image/tiff/codec/codec.hpp"

namespace weft::formats::tiff {
namespace {

void require_readable(const Layout& layout, Purpose purpose) {
  require_picture_size(layout.rows, layout.columns);
  if (layout.format >= SAMPLEFORMAT_COMPLEXINT)
    throw Error("its samples are complex numbers; save their parts as two bands");
  const bool is_float = layout.format == SAMPLEFORMAT_IEEEFP;
  const bool is_usual = is_float ? layout.bits >= 16 && layout.bits % 8 == 0 : layout.bits > 0;
  if (!is_usual || (layout.bits > 32 && layout.bits != 64)) {
    throw Error(concat("its ", is_float ? "floats" : "integers", " of ", layout.bits,
                       " bits are not supported; save it with 16, 32 or 64"));
  }
  // One band of such integers can still be a mask.
  if (purpose == Purpose::picture && !is_float && layout.samples > 1 &&
      (layout.format == SAMPLEFORMAT_INT || layout.bits > 16)) {
    throw Error(concat("its samples are ", name_of(layout.dtype()),
                       ", which do not say what white is; save it as uint8, uint16 or floats"));
  }
}

/// GDAL's statistics describe the samples as they were.
void remove_statistics(std::string& xml) {
  constexpr std::string_view start = "<Item name=\"STATISTICS_", end = "</Item>";
  for (std::size_t at = xml.find(start); at != std::string::npos; at = xml.find(start, at)) {
    const std::size_t last = xml.find(end, at);
    if (last == std::string::npos) return;
    xml.erase(at, xml.find_first_not_of(" \r\n", last + end.size()) - at);
  }
}

/// libtiff skips a tag whose values lie beyond the end of the file. Most can be spared.
void require_geotiff_tags(const Reader& file) {
  const auto require = [&](std::uint32_t number) {
    const TIFFField* field = TIFFFindField(file, number, TIFF_ANY);
    if (field != nullptr &&
        file.said(concat("IO error during reading of \"", TIFFFieldName(field))))
      throw Truncated();
  };
  std::ranges::for_each(georeference_tags, require);
  require(gdal_no_data_tag);
}

Origin origin_of(const Reader& file, const Layout& layout) {
  Origin origin{.type = name_of(layout.dtype()),
                .bits = layout.bits,
                .photometric = layout.photometric,
                .extra_samples = {layout.extra_samples.begin(), layout.extra_samples.end()},
                .planar = file.get<std::uint16_t>(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG),
                .compression = file.get<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE),
                .resolution_unit = file.get<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH),
                .tags = read_tags(file)};
  // Under a compression that has no predictor, libtiff lists that tag as an unknown one.
  if (origin.tags.erase(TIFFTAG_PREDICTOR) == 0)
    origin.predictor = file.get<std::uint16_t>(TIFFTAG_PREDICTOR, PREDICTOR_NONE);
  return origin;
}

void read_resolution(const Reader& file, const Layout& layout, Origin& origin, Metadata& metadata) {
  const double across = file.get(TIFFTAG_XRESOLUTION, 0.0F);
  const double down = file.get(TIFFTAG_YRESOLUTION, 0.0F);
  if (across <= 0 || down <= 0 || !std::isfinite(across + down)) return;
  if (origin.resolution_unit == RESUNIT_NONE) {
    origin.resolution = {across, down};
    if (layout.orientation >= ORIENTATION_LEFTTOP) std::ranges::reverse(origin.resolution);
    return;
  }
  const double per_inch = origin.resolution_unit == RESUNIT_CENTIMETER ? 2.54 : 1;
  metadata.dpi = {across * per_inch, down * per_inch};
}

/// Moves from the tags to the image what other formats can hold too, and leaves those that a new
/// TIFF keeps.
void sort_tags(std::string_view content, const Layout& layout, Tags& tags, Image& image) {
  image.metadata.profile = bytes_of(tags, TIFFTAG_ICCPROFILE);
  image.metadata.xmp = bytes_of(tags, TIFFTAG_XMLPACKET);
  Tags for_exif = tags;
  if (described_stack(bytes_of(tags, TIFFTAG_IMAGEDESCRIPTION), layout))
    for_exif.erase(TIFFTAG_IMAGEDESCRIPTION);
  bool is_whole = true;
  image.metadata.exif = exif_of(content, for_exif, is_whole);
  if (!is_whole) image.note_unkept("its camera maker's note");
  for (const std::uint32_t number :
       {TIFFTAG_ICCPROFILE, TIFFTAG_XMLPACKET, TIFFTAG_EXIFIFD, TIFFTAG_GPSIFD}) {
    tags.erase(number);
  }
  std::erase_if(tags, [&](const auto& tag) {
    if (is_kept(tag.first, tag.second)) return false;
    image.note_unkept(concat("its metadata, such as tag ", tag.first));
    return true;
  });
  if (tags.contains(gdal_metadata_tag)) remove_statistics(tags[gdal_metadata_tag].bytes);
}

void note_unkept_layout(const Reader& file, const Layout& layout, Image& image) {
  if (layout.photometric == PHOTOMETRIC_SEPARATED) image.note_unkept("its CMYK inks");
  std::array<const std::uint16_t*, 3> maps{};
  for (const std::uint32_t tag : {TIFFTAG_COLORMAP, TIFFTAG_TRANSFERFUNCTION}) {
    if (layout.photometric > PHOTOMETRIC_RGB ||
        TIFFGetField(file, tag, maps.data(), &maps[1], &maps[2]) == 1) {
      image.note_unkept("its palette or colour space");
    }
  }
  if (layout.bits < 8 || (layout.bits == 24 && layout.format == SAMPLEFORMAT_IEEEFP))
    image.note_unkept(concat("its depth of ", layout.bits, " bits"));
  if (file.get(TIFFTAG_XPOSITION, 0.0F) != 0 || file.get(TIFFTAG_YPOSITION, 0.0F) != 0)
    image.note_unkept("its position on the page");
}

/// A stack's description holds only for all its pages. In a new file each has a directory.
void update_description(Tags& tags, const Layout& layout, Index pages) {
  const auto described = described_stack(bytes_of(tags, TIFFTAG_IMAGEDESCRIPTION), layout);
  if (!described) return;
  std::string& text = tags[TIFFTAG_IMAGEDESCRIPTION].bytes;
  constexpr std::string_view truncated = "\"truncated\": true";
  if (const std::size_t at = text.find(truncated); at != std::string::npos)
    text.replace(at, truncated.size(), "\"truncated\": false");
  if (described->pages() != pages) tags.erase(TIFFTAG_IMAGEDESCRIPTION);
}

/// Programs write the extreme float32 with too few digits, as in -3.40282e+38.
void complete_no_data(Image& image, Tags& tags) {
  constexpr float greatest = std::numeric_limits<float>::max();
  if (!image.tensor.holds<float>() || !image.no_data) return;
  const double size = std::abs(*image.no_data);
  if (size < 0.99999 * greatest || size >= greatest) return;
  const float extreme = *image.no_data < 0 ? -greatest : greatest;
  if (std::ranges::count(std::span(image.tensor.data<float>(), image.tensor.size()), extreme) == 0)
    return;
  image.no_data = extreme;
  tags[gdal_no_data_tag].bytes = concat(extreme < 0 ? "-" : "", "3.4028234663852886e+38");
}

OwnedData read_mask(std::string_view content, const Page& page, const FileOptions& options) {
  const Layout layout = layout_of(Reader(content, page.directory, 0));
  OwnedData mask = read_samples(content, {&page, 1}, layout, 0, options);
  mask.tensor = Tensor(mask.tensor.bytes(), layout.dtype(), {layout.rows, layout.columns, 1});
  return mask;
}

}  // namespace

Image decode(std::string_view content, Purpose purpose, const FileOptions& options) {
  const Contents contents = list_pages(content, options);
  std::span<const Page> pages = contents.pages;
  Image image;
  image.pages = std::ssize(pages);
  image.unkept = contents.unkept;
  Stack stack = contents.stack.value_or(Stack());
  constexpr std::size_t most_axes = WEFT_MAX_DIMS - 3;
  if (purpose != Purpose::array || options.page || !contents.stack ||
      stack.shape.size() > most_axes) {
    if (purpose != Purpose::description) require_page(image.pages, image.pages, "pages", options);
    pages = pages.subspan(image.pages > 1 ? options.page.value_or(1) - 1 : 0, 1);
    stack = {};
  }

  const Reader file(content, pages[0].directory, 0);
  Layout layout = layout_of(file);
  require_readable(layout, purpose);
  require_geotiff_tags(file);
  Origin origin = origin_of(file, layout);
  // GDAL does not turn a picture, so a georeference is that of the pixels as they are stored.
  if (std::ranges::any_of(georeference_tags, [&](auto tag) { return origin.tags.contains(tag); }))
    layout.orientation = ORIENTATION_TOPLEFT;
  image.orientation = layout.orientation;
  note_unkept_layout(file, layout, image);
  read_resolution(file, layout, origin, image.metadata);
  sort_tags(content, layout, origin.tags, image);
  if (purpose == Purpose::description) return image;

  update_description(origin.tags, layout, std::ssize(pages));
  image.no_data = no_data_in(origin.tags, layout.dtype(), layout.bits);
  const bool has_tag = origin.tags.contains(gdal_no_data_tag);
  OwnedData samples =
      read_samples(content, pages, layout, image.no_data.value_or(has_tag ? NAN : 0), options);
  origin.shape = stack.shape;
  origin.shape.insert(origin.shape.end(), {layout.rows, layout.columns, layout.samples});
  image.tensor = Tensor(samples.tensor.bytes(), layout.dtype(), origin.shape);
  image.memory = std::move(samples.memory);
  image.is_stack = pages.size() > 1;
  complete_no_data(image, origin.tags);
  interpret_samples(image, layout, purpose);
  if (contents.mask) image.validity = read_mask(content, *contents.mask, options);
  if (has_tag && !image.no_data && image.tensor.dtype().code == WEFT_FLOAT) image.no_data = NAN;
  image.shows_true_black = layout.bits == 1 && layout.photometric == PHOTOMETRIC_MINISWHITE &&
                           bytes_of(origin.tags, TIFFTAG_SOFTWARE).starts_with("tifffile");
  origin.has_mask = contents.mask.has_value();

  if (image.is_cmyk) image.no_data.reset();
  if (layout.photometric > PHOTOMETRIC_RGB && !image.no_data) origin.tags.erase(gdal_no_data_tag);
  if (!layout.palette.empty()) origin.type.clear();
  if (stack.channel_axis) image.attributes.emplace_back("channel-axis", *stack.channel_axis);
  image.attributes.emplace_back("tiff", to_table(origin));
  return image;
}

}  // namespace weft::formats::tiff
