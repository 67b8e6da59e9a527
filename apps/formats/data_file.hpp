// Files for ports: which format a file has, and which kinds of port that suits.
#pragma once

#include <weft/description.hpp>

#include <filesystem>
#include <optional>
#include <span>

#include "formats/array.hpp"
#include "formats/files.hpp"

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
};

/// By the file's content, as the best of the kinds on offer. Throws InputError with the cause.
Input read_data(const std::filesystem::path& path, std::span<const PortKind> offered,
                const Request& request, Paging paging);

/// Throws Error if the format needs a module that cannot be loaded.
void require_encoder(Format format);

/// Gives `sink` the content of the file `path`, which must name a format that suits `kind`.
void encode_data(const std::filesystem::path& path, PortKind kind, const Data& data,
                 const Warn& warn, const Sink& sink);

}  // namespace weft::formats
