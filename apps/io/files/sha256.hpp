// SHA-256, in small hexadecimal digits. Only sha256.cpp includes Nettle.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace weft::formats {

std::string sha256_of(std::string_view bytes);

/// Reads the file a piece at a time. Throws InputError with the cause.
std::string sha256_of_file(const std::filesystem::path& path);

}  // namespace weft::formats
