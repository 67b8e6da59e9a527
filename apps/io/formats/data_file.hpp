// Files for ports: which format a file has, and which kinds of port that suits.
#pragma once

#include <weft/description.hpp>

#include <filesystem>
#include <optional>
#include <span>

#include "samples/array.hpp"
#include "files/files.hpp"

namespace weft::formats {

enum class Format : std::uint8_t {
  npy,
  npz,
  fits,
  wav,
  csv,
  deep_image,
  picture,
  safetensors,
  animation
};

/// By the extension.
std::optional<Format> format_named(const std::filesystem::path& path);

/// Of the kinds on offer, the one that suits the format best.
std::optional<PortKind> kind_for(Format format, std::span<const PortKind> offered);

/// Those that suit any of the kinds on offer, or for which `best` is the best of them.
std::string extensions_for(std::span<const PortKind> offered, std::optional<PortKind> best = {});

struct Input {
  PortKind kind;
  OwnedData data;
  bool is_mapped = false;  ///< Whether it is a view of the file.
  Format format = Format::safetensors;
  Index pages = 1;
};

/// By the file's content, as the best of the kinds on offer. Throws InputError with the cause.
Input read_data(const std::filesystem::path& path, std::span<const PortKind> offered,
                const FileOptions& options, Paging paging);

/// Throws Error if the format needs a module that cannot be loaded.
void require_encoder(Format format);

/// The content of the file `path`, which must name a format that suits `kind`. If the format cannot
/// hold the data, this call throws InputError; the source does not. `data` must outlive the source.
Source encode_data(const std::filesystem::path& path, PortKind kind, const Data& data,
                   const FileOptions& options);

/// An input file that an output is about to replace.
class Original {
 public:
  /// `read_with` says which part of it was read. Throws InputError if the file holds something that
  /// no output can carry over.
  Original(std::filesystem::path path, FileOptions read_with);

  /// As encode_data(), with all of the file that was not read carried over.
  [[nodiscard]] Source rewrite(PortKind kind, const Data& data, const FileOptions& options) const;

 private:
  std::filesystem::path path_;
  FileOptions read_with_;
  Content content_;
  Format format_;
};

}  // namespace weft::formats
