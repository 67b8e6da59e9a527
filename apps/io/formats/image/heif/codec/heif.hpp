// Reads and writes HEIC and AVIF files with libheif. The attribute `heif` keeps what a new file
// takes over from such an input: its `bits`, its `chroma` format, and the numbers of its
// `primaries` and its `transfer` curve if it has those instead of a profile.
#pragma once

#include <libheif/heif.h>

#include <memory>
#include <type_traits>

#include "image/image.hpp"

namespace weft::formats {

/// Owns one of libheif's objects.
template <class T, auto release>
using HeifPointer = std::unique_ptr<T, std::integral_constant<decltype(release), release>>;

using HeifContext = HeifPointer<heif_context, heif_context_free>;
using HeifHandle = HeifPointer<heif_image_handle, heif_image_handle_release>;
using HeifImage = HeifPointer<heif_image, heif_image_release>;
using HeifColours = HeifPointer<heif_color_profile_nclx, heif_nclx_color_profile_free>;

/// The first call makes libheif load its plugins.
HeifContext new_heif_context();

Image decode_heif(std::string_view content, Purpose purpose, const FileOptions& options);
std::string encode_heif(const Image& image, std::string_view extension, const FileOptions& options);

}  // namespace weft::formats
