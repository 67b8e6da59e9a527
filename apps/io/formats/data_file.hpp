// Reads and writes the data of a port in whichever registered format suits the file.
#pragma once

#include <weft/description.hpp>

#include <filesystem>
#include <optional>
#include <span>

#include "files/files.hpp"
#include "formats/format.hpp"

namespace weft::formats {

/// Whether the name ends in .gz. Such an output is gzipped, and the extension before names its
/// format.
bool has_gzip_name(const std::filesystem::path& path);

/// The format that the path's extension names, or null.
const Format* format_named(const std::filesystem::path& path);

/// The kind among `offered` that suits the format best, if any does.
std::optional<PortKind> kind_for(const Format& format, std::span<const PortKind> offered);

/// The extensions that suit any of the offered kinds, for a message. With `best`, only those whose
/// best kind that is. An input gets only those of formats that can be read.
std::string extensions_for(std::span<const PortKind> offered, std::optional<PortKind> best = {},
                           PortRole role = PortRole::output);

struct Input {
  PortKind kind = PortKind::array;
  OwnedData data;
  bool is_mapped = false;  ///< Whether the data is a view of the mapped file.
  const Format* format = nullptr;
  Index pages = 1;
};

/// Recognises the format by the file's content, and reads it as the best of the offered kinds.
/// Throws InputError with the cause.
Input read_data(const std::filesystem::path& path, std::span<const PortKind> offered,
                const FileOptions& options, Paging paging);

/// The format in which to write `path`. Throws InputError if its extension names none that suits an
/// offered kind, and Error if the format's codec module cannot be loaded.
const Format& output_format(const std::filesystem::path& path, std::span<const PortKind> offered);

/// The content for the file `path`. If the format cannot hold the data, this call throws
/// InputError, and the Source does not. `data` must outlive the Source.
Source encode_data(const std::filesystem::path& path, PortKind kind, const Data& data,
                   const FileOptions& options);

/// An input file that an output is about to replace.
class ReplacedInput {
 public:
  /// `read_with` says which part of the file was read. Throws InputError if the file holds
  /// something that the output cannot keep.
  ReplacedInput(std::filesystem::path path, const Format& format, FileOptions read_with);

  /// Like encode_data(), but it keeps the parts of the file that were not read.
  [[nodiscard]] Source rewrite(PortKind kind, const Data& data, const FileOptions& options) const;

 private:
  std::filesystem::path path_;
  const Format* format_;
  FileOptions read_with_;
  Content content_;
};

/// What loss_in_place() returns for a file whose extension names another format than it has.
inline constexpr const char* misnamed_format =
    "its format, which is not the one that its extension names";

}  // namespace weft::formats
