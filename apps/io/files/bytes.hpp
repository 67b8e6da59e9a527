// The numbers and fields of binary files.
#pragma once

#include <weft/error.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace weft::formats {

/// Takes a file's content, piece by piece.
using Sink = std::function<void(std::string_view)>;

/// Gives a file's content to a sink.
using Source = std::function<void(const Sink&)>;

struct Truncated : Error {
  Truncated() : Error("it is truncated; copy or export it again") {}
};

/// Bytes whose every read is checked.
struct Bytes {
  std::string_view all;
  bool big_endian = true;

  [[nodiscard]] std::string_view text(std::size_t at, std::size_t size) const {
    if (at > all.size() || size > all.size() - at) throw Truncated();
    return all.substr(at, size);
  }

  [[nodiscard]] std::size_t number(std::size_t at, std::size_t size) const {
    const std::string_view digits = text(at, size);
    std::size_t value = 0;
    for (std::size_t i = 0; i < size; ++i) {
      value = value << 8U | static_cast<unsigned char>(digits[big_endian ? i : size - 1 - i]);
    }
    return value;
  }
};

inline std::string little_endian(std::size_t value, std::size_t size) {
  std::string digits;
  for (std::size_t i = 0; i < size; ++i) digits += static_cast<char>(value >> (8 * i));
  return digits;
}

inline std::string big_endian(std::size_t value, std::size_t size = 4) {
  const std::string digits = little_endian(value, size);
  return {digits.rbegin(), digits.rend()};
}

inline std::string in_byte_order(std::size_t value, std::size_t size, bool is_big_endian) {
  return is_big_endian ? big_endian(value, size) : little_endian(value, size);
}

/// Turns numbers of `size` bytes from one byte order to the other.
inline void swap_bytes(char* first, const char* last, std::size_t size) {
  for (; first != last; first += size) std::reverse(first, first + size);
}

}  // namespace weft::formats
