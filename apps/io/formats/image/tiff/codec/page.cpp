#include "formats/image/tiff/codec/page.hpp"

#include <algorithm>
#include <bit>

namespace weft::formats::tiff {
namespace {

struct Directory {
  toff_t offset;
  Layout layout;
  Tags tags;
  Index depth;
  bool is_tiled;
  bool is_raw;  // Whether it is uncompressed strips with the samples of a pixel side by side.
  bool is_page;
  bool is_mask;  // Of a picture at its full size.
};

Directory current_directory(const Reader& file) {
  const Layout layout = layout_of(file);
  const bool is_tiled = TIFFIsTiled(file) != 0;
  const auto kind = file.get<std::uint32_t>(TIFFTAG_SUBFILETYPE, 0);
  return {.offset = TIFFCurrentDirOffset(file),
          .layout = layout,
          .tags = read_tags(file),
          .depth = std::max(file.get<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1), 1U),
          .is_tiled = is_tiled,
          .is_raw = !is_tiled && file.get<std::uint16_t>(TIFFTAG_COMPRESSION, 1) == 1 &&
                    (layout.samples == 1 || file.get<std::uint16_t>(TIFFTAG_PLANARCONFIG, 1) == 1),
          .is_page = (kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0,
          .is_mask = kind == FILETYPE_MASK};
}

std::optional<Page> mask_among(const std::vector<Directory>& all) {
  const auto page = std::ranges::find_if(all, &Directory::is_page);
  const auto mask = std::ranges::find_if(all, [&](const Directory& one) {
    const Layout& own = one.layout;
    return one.is_mask && !one.is_page && own.samples == 1 && own.bits <= 8 &&
           own.format == SAMPLEFORMAT_UINT && own.rows == page->layout.rows &&
           own.columns == page->layout.columns;
  });
  return mask != all.end() ? std::optional(Page{mask->offset}) : std::nullopt;
}

/// The directories that are pages, or else the first one. In a camera's file that one may be a
/// thumbnail, with the picture in a subdirectory.
std::vector<Directory> page_directories(std::string_view content, Contents& contents) {
  Reader file(content);
  std::vector<Directory> all;
  std::vector<toff_t> below;
  while (TIFFReadDirectory(file) == 1) {
    all.push_back(current_directory(file));
    std::uint16_t count = 0;
    const toff_t* offsets = nullptr;
    if (TIFFGetField(file, TIFFTAG_SUBIFD, &count, &offsets) == 1 && below.empty())
      below.assign(offsets, offsets + count);
    file.forget();
  }
  // A chain that loops back, which is only a warning, or ends in an empty directory is whole.
  if (all.empty() || (file.has_error() && !file.said("zero tag"))) file.refuse();
  if (std::ranges::none_of(all, &Directory::is_page)) {
    for (const toff_t offset : below) all.push_back(current_directory(Reader(content, offset, 0)));
  }
  if (std::ranges::none_of(all, &Directory::is_page)) all[0].is_page = true;
  contents.mask = mask_among(all);
  if (std::erase_if(all, [](const Directory& one) { return !one.is_page; }) > 0 || !below.empty())
    contents.unkept = "its other pages, which are thumbnails, overviews or masks";
  return all;
}

/// The bytes of one page of such a directory.
Index raw_bytes(const Directory& directory) {
  const Layout& layout = directory.layout;
  require_picture_size(layout.rows, layout.columns);
  return layout.rows * layout.row_bytes(layout.columns * layout.samples);
}

void add_pages(const Directory& directory, Index file_size, std::vector<Page>& pages) {
  const bool is_shifted = directory.depth > 1 && !directory.is_tiled;
  if (is_shifted && !directory.is_raw) {
    throw Error(
        "libtiff cannot read a volume in compressed or planar strips; save it in tiles or as "
        "pages");
  }
  const Index step = is_shifted ? raw_bytes(directory) : 0;
  if (directory.depth > file_size / std::max<Index>(step, 1)) throw Truncated();
  for (Index z = 0; z < directory.depth; ++z)
    pages.push_back({directory.offset, is_shifted ? 0 : z, z * step});
}

/// ImageJ and tifffile may store a stack behind a single directory. An editor that saves one page
/// of a stack may also leave the stack's description on it.
void extend_truncated(Directory& only, Index pages, Index file_size, const FileOptions& options) {
  if (only.is_raw && pages <= file_size / raw_bytes(only)) {
    only.depth = pages;
  } else if (!options.page) {
    throw Error(concat("its description gives ", pages, " pages, and it has fewer; copy it again ",
                       "if it is truncated, or give --page 1"));
  }
}

}  // namespace

weft_dtype Layout::dtype() const {
  const bool is_float = format == SAMPLEFORMAT_IEEEFP;
  const std::uint8_t code = is_float                     ? WEFT_FLOAT
                            : format == SAMPLEFORMAT_INT ? WEFT_INT
                                                         : WEFT_UINT;
  const unsigned width = std::bit_ceil<unsigned>(std::max(bits, is_float ? 32 : 8));
  return {code, static_cast<std::uint8_t>(width), 1};
}

Layout layout_of(const Reader& file) {
  const auto number = [&](std::uint32_t tag, int otherwise) -> int {
    return file.get<std::uint16_t>(tag, otherwise);
  };
  Layout layout{.rows = file.get<std::uint32_t>(TIFFTAG_IMAGELENGTH, 0),
                .columns = file.get<std::uint32_t>(TIFFTAG_IMAGEWIDTH, 0),
                .samples = number(TIFFTAG_SAMPLESPERPIXEL, 1),
                .bits = number(TIFFTAG_BITSPERSAMPLE, 1),
                .format = number(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT),
                .orientation = number(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT)};
  const int compression = number(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  const bool is_fax = compression >= COMPRESSION_CCITTRLE && compression <= COMPRESSION_CCITTFAX4;
  layout.photometric = number(TIFFTAG_PHOTOMETRIC, is_fax                ? PHOTOMETRIC_MINISWHITE
                                                   : layout.samples >= 3 ? PHOTOMETRIC_RGB
                                                                         : PHOTOMETRIC_MINISBLACK);
  if (compression == COMPRESSION_SGILOG || compression == COMPRESSION_SGILOG24) {
    layout.bits = 32;
    layout.format = SAMPLEFORMAT_IEEEFP;
  }

  std::uint16_t count = 0;
  const std::uint16_t* kinds = nullptr;
  if (TIFFGetField(file, TIFFTAG_EXTRASAMPLES, &count, &kinds) == 1)
    layout.extra_samples.assign(kinds, kinds + count);
  // OpenCV writes alpha without declaring it.
  if (layout.photometric == PHOTOMETRIC_RGB && layout.samples == 4 &&
      file.said("Sum of Photometric type-related")) {
    layout.extra_samples = {EXTRASAMPLE_UNASSALPHA};
  }
  std::array<const std::uint16_t*, 3> maps{};
  if (layout.photometric == PHOTOMETRIC_PALETTE && layout.bits <= 16 &&
      TIFFGetField(file, TIFFTAG_COLORMAP, maps.data(), &maps[1], &maps[2]) == 1) {
    for (const std::uint16_t* map : maps)
      layout.palette.insert(layout.palette.end(), map, map + (1 << layout.bits));
  }
  return layout;
}

Contents list_pages(std::string_view content, const FileOptions& options) {
  Contents contents;
  std::vector<Directory> directories = page_directories(content, contents);
  Directory& first = directories[0];
  const auto described =
      described_stack(bytes_of(first.tags, TIFFTAG_IMAGEDESCRIPTION), first.layout);
  if (described && described->may_be_truncated && described->pages() > 1 &&
      directories.size() == 1 && first.depth == 1) {
    extend_truncated(first, described->pages(), std::ssize(content), options);
  }

  bool is_uniform = true;
  for (const Directory& directory : directories) {
    add_pages(directory, std::ssize(content), contents.pages);
    is_uniform &= directory.layout == first.layout;
    if (!std::ranges::all_of(directory.tags, [&](const auto& tag) {
          return first.tags.contains(tag.first) && first.tags.at(tag.first) == tag.second;
        })) {
      contents.unkept = "the metadata of its other pages";
    }
  }

  // An array has one axis of channels, and no other may be taken for one of space.
  const Index count = std::ssize(contents.pages);
  const bool has_channels = described && described->channel_axis;
  const bool has_colours = first.layout.samples > 1 || !first.layout.palette.empty();
  if (count == 1) {
    contents.stack.emplace();
  } else if (!is_uniform || (described && !described->is_sure) || (has_channels && has_colours)) {
    contents.stack.reset();
  } else if (described && described->pages() == count) {
    contents.stack = described;
  } else if (!has_channels) {
    contents.stack = Stack{{count}};
  }
  if (count > 1) contents.mask.reset();
  if (!contents.stack) contents.unkept = "its other pages";
  return contents;
}

}  // namespace weft::formats::tiff
