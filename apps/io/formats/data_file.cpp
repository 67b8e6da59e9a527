#include "formats/data_file.hpp"

#include <algorithm>

#include "formats/csv/csv.hpp"
#include "formats/fits/fits.hpp"
#include "formats/image/image_array.hpp"
#include "formats/image/image_file.hpp"
#include "formats/modules.hpp"
#include "formats/numpy/npy.hpp"
#include "formats/safetensors/safetensors.hpp"
#include "samples/samples.hpp"
#include "files/text.hpp"
#include "formats/animation/video.hpp"
#include "formats/wav/wav.hpp"
#include "formats/numpy/zip.hpp"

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
    known.emplace_back(image.extension, image.holds_floats() ? deep_image : picture);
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

bool is_image(Format format) { return format == Format::picture || format == Format::deep_image; }

Content unzipped(Content content) {
  return content.bytes.starts_with("\x1F\x8B") ? own(gunzip(content.bytes)) : std::move(content);
}

/// The same options, whose notes name the file.
FileOptions for_file(const fs::path& path, FileOptions options) {
  options.note = about(path, options.note);
  return options;
}

template <class Body>
auto writing(const fs::path& path, const Body& body) {
  return prefixing_errors(concat("cannot write ", quote(path), ": "), body);
}

Source source_of(std::string content) {
  return [content = std::move(content)](const Sink& sink) { sink(content); };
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
  if (signature_of(content) != Signature::none) return named == deep_image ? deep_image : picture;
  if (named == csv || (is_text && !named)) return csv;
  throw Error("it is not an NPY, NPZ, FITS, WAV, CSV or image file, or its start is damaged");
}

OwnedData decode(Format format, std::string_view content, const FileOptions& options) {
  if (format == Format::npy) return decode_npy(content);
  if (format == Format::npz) return decode_npz(content);
  if (format == Format::fits) return fits_codec().decode(content, options.hdu);
  if (format == Format::wav) return wav_codec().decode(content);
  return decode_csv(content, options);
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

bool has_pixel_type(const Tensor& tensor) {
  return tensor.dtype().code == WEFT_FLOAT || tensor.holds<std::uint8_t>() ||
         tensor.holds<std::uint16_t>();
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
                   const FileOptions& options) {
  if (offers(offered, PortKind::weights)) return read_weights(content);
  content = unzipped(std::move(content));
  const bool takes_arrays = offers(offered, PortKind::array) || offers(offered, PortKind::arrays);
  const Format format = takes_arrays || content.bytes.starts_with(npy_signature)
                            ? recognise(path, content.bytes)
                            : Format::picture;
  auto kind = kind_for(format, offered);
  if (!kind && format == Format::npz && offers(offered, PortKind::array)) kind = PortKind::array;
  if (!kind) throw Error("its format does not suit this input; use " + extensions_for(offered));

  if (is_image(format)) {
    const bool is_array = kind == PortKind::array;
    const DecodedImage image = decode_image(
        std::string(content.bytes), is_array ? Decoding::samples : Decoding::faithful, options);
    return {*kind, data_from(image, signature_of(content.bytes), is_array), false, format,
            image.container.pages};
  }
  OwnedData data = decode(format, content.bytes, options);
  if (format == Format::npz && kind == PortKind::array) take_only_array(data);
  if (kind == PortKind::array && data.tensor.size() == 0) throw Error("it holds no samples");
  if ((kind == PortKind::image || kind == PortKind::mask) && !has_pixel_type(data.tensor)) {
    if (kind == PortKind::image) {
      throw Error(concat("its elements are ", name_of(data.tensor.dtype()),
                         ", which do not say what white is; save it as uint8, uint16 or floats"));
    }
    data = rescaled(data.tensor, {}, {});  // A mask is read on its own scale.
  }
  const bool is_view = is_view_of(data, content.bytes);
  if (is_view) data.storage.push_back(content.owner);
  return {*kind, std::move(data), is_view && content.is_mapped, format};
}

std::string encode_picture(const fs::path& path, PortKind kind, const Data& data,
                           const FileOptions& options) {
  const ImageFormat& format = image_format_for(path);
  return kind == PortKind::array ? encode_array_as_image(data, format, options)
                                 : encode_image(data.tensor, format, options);
}

Source encode(const fs::path& path, PortKind kind, const Data& data, const FileOptions& options) {
  const std::string extension = lower_case(path.extension().string());
  const Format format = format_named(path).value_or(Format::picture);
  if (is_image(format)) return source_of(encode_picture(path, kind, data, options));
  if (format == Format::wav) return source_of(wav_codec().encode(data, options));
  if (format == Format::csv) return encode_csv(data, extension == ".tsv");
  return [=, &data](const Sink& sink) {
    writing(path, [&] {
      if (format == Format::npy) encode_npy(data.tensor, sink);
      if (format == Format::npz) encode_npz(data, sink);
      if (format == Format::fits) encode_fits(data, sink);
      if (format == Format::safetensors) encode_safetensors(data, sink);
      if (format == Format::animation) encode_video(data, extension == ".gif", sink);
    });
  };
}

[[noreturn]] void refuse_to_replace(const fs::path& path, std::string_view loss) {
  throw InputError(concat("cannot replace the input ", quote(path), ": that would lose ", loss,
                          "; write to another file"));
}

constexpr std::string_view misnamed_format =
    "its format, which is not the one that its extension names";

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

Input read_data(const fs::path& path, std::span<const PortKind> offered, const FileOptions& options,
                Paging paging) {
  Content content = map_file(path, paging);
  return reading(path, [&] {
    return read_content(path, std::move(content), offered, for_file(path, options));
  });
}

void require_encoder(Format format) {
  if (format == Format::wav) wav_codec();
  if (is_image(format)) image_codec();
}

Source encode_data(const fs::path& path, PortKind kind, const Data& data,
                   const FileOptions& options) {
  return writing(path, [&] { return encode(path, kind, data, for_file(path, options)); });
}

Original::Original(fs::path path, FileOptions read_with)
    : path_(std::move(path)),
      read_with_(std::move(read_with)),
      format_(format_named(path_).value_or(Format::picture)) {
  const Content stored = map_file(path_, Paging::on_demand);
  content_ = reading(path_, [&] { return unzipped(stored); });
  if (format_ == Format::safetensors) return;
  if (reading(path_, [&] { return recognise(path_, content_.bytes); }) != format_) {
    refuse_to_replace(path_, misnamed_format);
  }
  if (!is_image(format_)) return;
  std::string content(content_.bytes);
  const Container container = reading(path_, [&] { return inspect(content); });
  if (container.pages > 1) refuse_to_replace(path_, "its other pages or frames");
  if (!container.unread.empty()) refuse_to_replace(path_, container.unread);
  if (!container.metadata.empty()) refuse_to_replace(path_, container.metadata);
}

Source Original::rewrite(PortKind kind, const Data& data, const FileOptions& options) const {
  const std::string_view old = content_.bytes;
  if (is_image(format_)) {
    std::string fresh =
        writing(path_, [&] { return encode_picture(path_, kind, data, for_file(path_, options)); });
    if (signature_of(fresh) != signature_of(old)) refuse_to_replace(path_, misnamed_format);
    return source_of(std::move(fresh));
  }
  return writing(path_, [&]() -> Source {
    if (format_ == Format::csv) return source_of(rewrite_csv(old, read_with_, data.tensor));
    if (format_ == Format::wav)
      return source_of(rewrite_wav(old, wav_codec().encode(data, options)));
    if (format_ != Format::fits) return encode(path_, kind, data, options);
    return [old, &data, hdu = fits_codec().locate(old, read_with_.hdu)](const Sink& sink) {
      rewrite_fits(old, hdu, data.tensor, sink);
    };
  });
}

}  // namespace weft::formats
