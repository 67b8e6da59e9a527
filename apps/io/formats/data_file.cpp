#include "formats/data_file.hpp"

#include <algorithm>

#include "files/c_locale.hpp"
#include "files/gzip.hpp"
#include "files/text.hpp"
#include "image/originals.hpp"
#include "samples/labels.hpp"
#include "samples/samples.hpp"

namespace weft::formats {
namespace {

namespace fs = std::filesystem;

/// In lower case. Of a name that ends in .gz, it is the extension before that.
std::string extension_of(const fs::path& path) {
  return lower_case((has_gzip_name(path) ? path.stem() : path).extension().string());
}

bool offers(std::span<const PortKind> kinds, PortKind kind) {
  return std::ranges::count(kinds, kind) > 0;
}

Content unzipped(Content content) {
  const std::string_view bytes = content.bytes;
  const char* packer = nullptr;
  if (bytes.starts_with("BZh") && bytes.substr(0, 10).ends_with("1AY&SY")) packer = "bzip2";
  if (bytes.starts_with("\3757zXZ")) packer = "xz";
  if (bytes.starts_with("\x28\xB5\x2F\xFD")) packer = "zstd";
  if (bytes.starts_with("\x1F\x9D")) packer = "compress";
  if (packer != nullptr)
    throw Error(concat("it is packed with ", packer, ", and Weft unpacks only gzip; unpack it"));
  return bytes.starts_with(gzip_signature) ? own(gunzip(bytes)) : std::move(content);
}

/// The same options, with the file's folder, and with its name put before each note.
FileOptions for_file(const fs::path& path, FileOptions options) {
  options.folder = path.parent_path().string();
  options.note = [path, note = options.note](const std::string& message) {
    note(concat(quote(path), ' ', message));
  };
  return options;
}

/// Like kind_for(), but a file of named arrays can also be read as its only array.
std::optional<PortKind> kind_to_read(const Format& format, std::span<const PortKind> offered) {
  if (const auto kind = kind_for(format, offered)) return kind;
  const bool can_unpack =
      offers(format.kinds, PortKind::arrays) && offers(offered, PortKind::array);
  return can_unpack ? std::optional(PortKind::array) : std::nullopt;
}

/// The format that is tried for the offered kinds when no other recognises a file, or null.
const Format* default_format(std::span<const PortKind> offered) {
  for (const Format* format : all_formats()) {
    for (const PortKind kind : format->default_for) {
      if (offers(offered, kind)) return format;
    }
  }
  return nullptr;
}

/// The format that matches best, or null. If any kinds are offered, it must suit one of them.
const Format* best_match(const fs::path& path, std::string_view content,
                         std::span<const PortKind> offered) {
  const Format* best = nullptr;
  Match strongest = Match::none;
  for (const Format* format : all_formats()) {
    if (format->recognise == nullptr || (!offered.empty() && !kind_to_read(*format, offered)))
      continue;
    if (const Match match = format->recognise(content, extension_of(path)); match > strongest) {
      best = format;
      strongest = match;
    }
  }
  return best;
}

/// Prefers the formats that suit an offered kind. Throws Error if no format recognises the file.
const Format& recognise(const fs::path& path, std::string_view content,
                        std::span<const PortKind> offered) {
  if (content.empty()) throw Error("it is empty");
  if (const Format* format = best_match(path, content, offered)) return *format;
  if (const Format* format = default_format(offered)) return *format;
  if (const Format* format = best_match(path, content, {})) return *format;
  throw Error(concat(
      "it starts like no format that Weft reads",
      offered.empty() ? ""
                      : "; convert it to one of " + extensions_for(offered, {}, PortRole::input)));
}

bool is_view_of(const Data& data, std::string_view content) {
  const auto lies_inside = [&](const Tensor& tensor) {
    return !std::less{}(chars_of(tensor), content.begin()) &&
           !std::less{}(content.end(), chars_of(tensor));
  };
  return lies_inside(data.tensor) ||
         std::ranges::any_of(data.arrays, lies_inside, &std::pair<std::string, Tensor>::second);
}

void take_only_array(Data& data) {
  if (data.arrays.size() > 1) {
    throw Error(concat("it holds ", data.arrays.size(), " arrays, and one is wanted; save that as ",
                       "one of ", extensions_for({{PortKind::array}})));
  }
  data.tensor = std::exchange(data.arrays, {}).front().second;
}

bool has_pixel_type(const Tensor& tensor) {
  return tensor.dtype().code == WEFT_FLOAT || is_pixel_integer(tensor.dtype());
}

bool has_complex_numbers(const Data& data) {
  return std::ranges::any_of(data.tensors(), &Tensor::is_complex);
}

/// Makes decoded data fit a port of that kind, or throws Error.
void fit_to_port(OwnedData& data, PortKind kind, const FileOptions& options) {
  if (kind != PortKind::array && kind != PortKind::arrays && has_complex_numbers(data))
    throw Error("its elements are complex; save each part on its own");
  if (kind == PortKind::array && !data.arrays.empty()) take_only_array(data);
  if (kind == PortKind::array && data.tensor.size() == 0) throw Error("it holds no samples");
  if (kind == PortKind::image && !has_pixel_type(data.tensor)) {
    throw Error(concat("its elements are ", name_of(data.tensor.dtype()),
                       ", which do not say what white is; save it as uint8, uint16 or floats"));
  }
  if (kind != PortKind::mask) return;
  data.tensor = without_batch_axes(data.tensor);
  if (!options.labels.empty()) data = select_labels(data, options.labels);
  // A mask is read on its own scale.
  if (!has_pixel_type(data.tensor)) data = rescaled(data.tensor, {}, {});
}

/// Calls `encode` with a WriteRequest, and puts the file's name before any error, also a later one.
template <class Encode>
Source encode_for(const fs::path& path, PortKind kind, const Data& data, const FileOptions& options,
                  const Encode& encode) {
  const std::string prefix = concat("cannot write ", quote(path), ": ");
  Source source = prefixing_errors(prefix, [&] {
    const CLocaleScope c_locale;
    return encode(WriteRequest{extension_of(path), kind, data, for_file(path, options)});
  });
  if (has_gzip_name(path)) source = gzipped(std::move(source));
  return [prefix, source = std::move(source)](const Sink& sink) {
    const CLocaleScope c_locale;
    prefixing_errors(prefix, [&] { source(sink); });
  };
}

}  // namespace

bool has_gzip_name(const fs::path& path) { return lower_case(path.extension().string()) == ".gz"; }

const Format* format_named(const fs::path& path) {
  return format_with_extension(extension_of(path));
}

std::optional<PortKind> kind_for(const Format& format, std::span<const PortKind> offered) {
  for (const PortKind kind : format.kinds) {
    if (offers(offered, kind)) return kind;
  }
  return std::nullopt;
}

std::string extensions_for(std::span<const PortKind> offered, std::optional<PortKind> best,
                           PortRole role) {
  std::vector<std::string> suitable;
  for (const Format* format : all_formats()) {
    if (role != PortRole::output && format->read == nullptr) continue;
    if (const auto kind = kind_for(*format, offered); kind && (!best || kind == best))
      suitable.insert(suitable.end(), format->extensions.begin(), format->extensions.end());
  }
  return join(suitable, " ");
}

Input read_data(const fs::path& path, std::span<const PortKind> offered, const FileOptions& options,
                Paging paging) {
  const Format* usual = default_format(offered);
  Content content = usual != nullptr && usual->most_bytes ? own(read_file(path, usual->most_bytes))
                                                          : map_file(path, paging);
  return reading(path, [&]() -> Input {
    const CLocaleScope c_locale;
    if (usual == nullptr || usual->may_be_gzipped || has_gzip_name(path))
      content = unzipped(std::move(content));
    const Format& format = recognise(path, content.bytes, offered);
    const auto kind = kind_to_read(format, offered);
    if (!kind || format.read == nullptr)
      throw Error("its format does not suit this input; use " +
                  extensions_for(offered, {}, PortRole::input));
    Decoded decoded = format.read(content.bytes, *kind, for_file(path, options));
    fit_to_port(decoded.data, *kind, options);
    if (decoded.keeps_original) keep_original(decoded.data, content);
    const bool is_view = is_view_of(decoded.data, content.bytes);
    if (is_view) decoded.data.memory.push_back(content.owner);
    return {*kind, std::move(decoded.data), is_view && content.is_mapped, &format, decoded.pages};
  });
}

const Format& output_format(const fs::path& path, std::span<const PortKind> offered) {
  const Format* format = format_named(path);
  if (format == nullptr || !kind_for(*format, offered)) {
    const bool is_image = offered.size() == 1 && offered[0] == PortKind::image;
    throw InputError(concat("cannot write ", quote(path), ": its extension names no ",
                            is_image ? "image format" : "format for this output", "; use one of ",
                            extensions_for(offered)));
  }
  if (format->write == nullptr)
    throw InputError(concat("cannot write ", quote(path), ": Weft only reads that format"));
  if (format->load_writer != nullptr) format->load_writer();
  return *format;
}

Source encode_data(const fs::path& path, PortKind kind, const Data& data,
                   const FileOptions& options) {
  const Format& format = output_format(path, {&kind, 1});
  if (!format.holds_complex && has_complex_numbers(data)) {
    throw InputError(concat("cannot write ", quote(path), ": ", format.name,
                            " holds no complex numbers; use .npy or .npz"));
  }
  if (const auto* passes = find_item<std::string>(data.attributes, "other-passes");
      passes != nullptr && format.part_option != "layer") {
    options.note(concat(quote(path), " lacks the input's other passes (", *passes,
                        "), which an .exr file would keep"));
  }
  return encode_for(path, kind, data, options, format.write);
}

ReplacedInput::ReplacedInput(fs::path path, const Format& format, FileOptions read_with)
    : path_(std::move(path)), format_(&format), read_with_(std::move(read_with)) {
  if (format.recognise == nullptr) return;  // Such a file is replaced as a whole.
  const Content file = map_file(path_, Paging::on_demand);
  const std::string loss = reading(path_, [&]() -> std::string {
    const CLocaleScope c_locale;
    content_ = unzipped(file);
    if (&recognise(path_, content_.bytes, {}) != &format) return misnamed_format;
    if (format.loss_in_place == nullptr) return "";
    return format.loss_in_place(content_.bytes, extension_of(path_));
  });
  if (loss.empty()) return;
  throw InputError(concat("cannot replace the input ", quote(path_), ": that would lose ", loss,
                          "; write to another file"));
}

Source ReplacedInput::rewrite(PortKind kind, const Data& data, const FileOptions& options) const {
  if (format_->rewrite == nullptr) return encode_data(path_, kind, data, options);
  return encode_for(path_, kind, data, options, [&](const WriteRequest& request) {
    return format_->rewrite(request, content_.bytes, read_with_);
  });
}

}  // namespace weft::formats
