#include "formats/data_file.hpp"

#include <algorithm>

#include "formats/container.hpp"
#include "formats/csv.hpp"
#include "formats/fits.hpp"
#include "formats/image_array.hpp"
#include "formats/image_file.hpp"
#include "formats/modules.hpp"
#include "formats/npy.hpp"
#include "formats/safetensors.hpp"
#include "formats/text.hpp"
#include "formats/video.hpp"
#include "formats/zip.hpp"

namespace weft::formats {
namespace {

namespace fs = std::filesystem;

std::vector<std::pair<std::string_view, Format>> known_extensions() {
  using enum Format;
  std::vector<std::pair<std::string_view, Format>> known{
      {".npz", npz},       {".npy", npy},       {".fits", fits},
      {".fit", fits},      {".fts", fits},      {".wav", wav},
      {".csv", csv},       {".tsv", csv},       {".safetensors", safetensors},
      {".gif", animation}, {".apng", animation}};
  for (const ImageFormat& image : image_formats) {
    known.emplace_back(image.extension, image.most_bits > 16 ? deep_image : picture);
  }
  return known;
}

/// The best first.
std::vector<PortKind> kinds_for(Format format) {
  using enum PortKind;
  if (format == Format::npz) return {arrays};
  if (format == Format::safetensors) return {weights};
  if (format == Format::animation) return {video};
  if (format == Format::picture) return {image, mask, array};
  if (format == Format::npy || format == Format::deep_image) return {array, image, mask};
  return {array};
}

bool offers(std::span<const PortKind> kinds, PortKind kind) {
  return std::ranges::count(kinds, kind) > 0;
}

Format recognise(const fs::path& path, std::string_view content) {
  using enum Format;
  if (content.empty()) throw Error("it is empty");
  if (content.starts_with(npy_signature)) return npy;
  if (content.starts_with("PK\3\4") || content.starts_with("PK\5\6")) return npz;
  if (content.starts_with("SIMPLE  =")) return fits;
  if (content.starts_with('R') && content.find("WAVE", 8) == 8) return wav;

  // Text has no signature, and a header such as "BMI" or "P3,P4" starts like an image.
  const auto named = format_named(path);
  const bool is_text = content.starts_with("\xFF\xFE") || content.starts_with("\xFE\xFF") ||
                       content.substr(0, 256).find('\0') == std::string_view::npos;
  if (is_text && (named == csv || path.extension() == ".txt")) return csv;
  if (is_image(content)) return named == deep_image ? deep_image : picture;
  if (named == csv || (is_text && !named)) return csv;
  throw Error("it is not an NPY, NPZ, FITS, WAV, CSV or image file, or its start is damaged");
}

OwnedData decode(Format format, std::string_view content, const Request& request) {
  if (format == Format::npy) return decode_npy(content);
  if (format == Format::npz) return decode_npz(content);
  if (format == Format::fits) return fits_codec().decode(content, request.hdu);
  if (format == Format::wav) return wav_codec().decode(content);
  return decode_csv(content, request);
}

bool is_view_of(const Data& data, std::string_view content) {
  const auto lies_inside = [&](const Tensor& tensor) {
    return !std::less{}(chars_of(tensor), content.begin()) &&
           !std::less{}(content.end(), chars_of(tensor));
  };
  return lies_inside(data.tensor) ||
         std::ranges::any_of(data.arrays, lies_inside, &std::pair<std::string, Tensor>::second);
}

/// For a port that takes no named arrays.
void take_only_array(Data& data) {
  if (data.arrays.size() > 1) {
    throw Error(concat("it holds ", data.arrays.size(), " arrays, and one is wanted; save that as ",
                       "one of ", extensions_for({{PortKind::array}})));
  }
  data.tensor = std::exchange(data.arrays, {}).front().second;
}

Input read_weights(const Content& content) {
  if (content.bytes.starts_with("PK\3\4"))
    throw Error("it is a ZIP archive, as torch.save writes; save it as safetensors");
  OwnedData data;
  static_cast<Data&>(data) = decode_safetensors(content.bytes);
  if (data.arrays.empty()) throw Error("it holds no tensors");
  data.storage.push_back(content.owner);
  return {PortKind::weights, std::move(data)};
}

Input read_content(const fs::path& path, Content content, std::span<const PortKind> offered,
                   const Request& request) {
  if (offers(offered, PortKind::weights)) return read_weights(content);
  if (content.bytes.starts_with("\x1F\x8B")) content = own(gunzip(content.bytes));
  const bool takes_arrays = offers(offered, PortKind::array) || offers(offered, PortKind::arrays);
  const Format format = takes_arrays || content.bytes.starts_with(npy_signature)
                            ? recognise(path, content.bytes)
                            : Format::picture;
  auto kind = kind_for(format, offered);
  if (!kind && format == Format::npz && offers(offered, PortKind::array)) kind = PortKind::array;
  if (!kind) throw Error("its format does not suit this input; use " + extensions_for(offered));

  const Request named{request.hdu, request.columns, about(path, request.note),
                      about(path, request.warn)};
  if (!request.hdu.empty() && format != Format::fits) named.warn("is not FITS: --hdu is ignored");
  if (!request.columns.empty() && format != Format::csv) {
    named.warn("is not CSV: --columns is ignored");
  }
  if (format == Format::picture || format == Format::deep_image) {
    return {*kind, decode_image_data(content.bytes, *kind == PortKind::array, named.warn)};
  }
  OwnedData data = decode(format, content.bytes, named);
  if (format == Format::npz && kind == PortKind::array) take_only_array(data);
  if (kind == PortKind::array && data.tensor.size() == 0) throw Error("it holds no samples");
  const bool is_view = is_view_of(data, content.bytes);
  if (is_view) data.storage.push_back(content.owner);
  return {*kind, std::move(data), is_view && content.is_mapped};
}

}  // namespace

std::optional<Format> format_named(const fs::path& path) {
  for (const auto& [extension, format] : known_extensions()) {
    if (extension == lower_case(path.extension().string())) return format;
  }
  return std::nullopt;
}

std::optional<PortKind> kind_for(Format format, std::span<const PortKind> offered) {
  for (const PortKind kind : kinds_for(format)) {
    if (offers(offered, kind)) return kind;
  }
  return std::nullopt;
}

std::string extensions_for(std::span<const PortKind> offered, std::optional<PortKind> best) {
  std::vector<std::string_view> suitable;
  for (const auto& [extension, format] : known_extensions()) {
    const auto kind = kind_for(format, offered);
    if (kind && (!best || kind == best)) suitable.push_back(extension);
  }
  return join(suitable, " ");
}

Input read_data(const fs::path& path, std::span<const PortKind> offered, const Request& request,
                Paging paging) {
  Content content = map_file(path, paging);
  return reading(path, [&] { return read_content(path, std::move(content), offered, request); });
}

void require_encoder(Format format) {
  if (format == Format::wav) wav_codec();
  if (format == Format::picture || format == Format::deep_image) image_codec();
}

void encode_data(const fs::path& path, PortKind kind, const Data& data, const Warn& warn,
                 const Sink& sink) {
  const auto format = format_named(path);
  const Warn named = about(path, warn);
  try {
    if (format == Format::npy) {
      encode_npy(data.tensor, sink);
    } else if (format == Format::npz) {
      encode_npz(data, sink);
    } else if (format == Format::safetensors) {
      encode_safetensors(data, sink);
    } else if (format == Format::animation) {
      encode_video(data, lower_case(path.extension().string()) == ".gif", sink);
    } else if (format == Format::fits) {
      encode_fits(data, sink);
    } else if (format == Format::wav) {
      sink(wav_codec().encode(data, named));
    } else if (format == Format::csv) {
      encode_csv(data, lower_case(path.extension().string()) == ".tsv", named, sink);
    } else if (kind == PortKind::array) {
      sink(encode_array_as_image(data, image_format_for(path), named));
    } else {
      sink(encode_image(data.tensor, image_format_for(path), named));
    }
  } catch (const InputError& failure) {
    throw InputError(concat("cannot write ", quote(path), ": ", failure.what()));
  } catch (const Error& failure) {
    throw Error(concat("cannot write ", quote(path), ": ", failure.what()));
  }
}

}  // namespace weft::formats
