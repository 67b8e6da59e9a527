// Writes the wire format of Protocol Buffers, which ONNX models and TensorBoard's events have.
#pragma once

#include <bit>
#include <cstdint>

#include "files/bytes.hpp"

namespace weft::formats {

/// Each call appends the field of that number. To repeat a field, call again.
class Protobuf {
 public:
  Protobuf& integer(int field, std::int64_t value) {
    add_key(field, WireType::varint);
    add_varint(static_cast<std::uint64_t>(value));
    return *this;
  }

  Protobuf& float32(int field, float value) {
    add_key(field, WireType::fixed32);
    bytes_ += little_endian(std::bit_cast<std::uint32_t>(value), 4);
    return *this;
  }

  Protobuf& float64(int field, double value) {
    add_key(field, WireType::fixed64);
    bytes_ += little_endian(std::bit_cast<std::uint64_t>(value), 8);
    return *this;
  }

  /// For the types `string` and `bytes`.
  Protobuf& text(int field, std::string_view value) {
    add_key(field, WireType::with_length);
    add_varint(value.size());
    bytes_ += value;
    return *this;
  }

  Protobuf& message(int field, const Protobuf& inner) { return text(field, inner.bytes_); }

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  enum class WireType : std::uint8_t { varint = 0, fixed64 = 1, with_length = 2, fixed32 = 5 };

  void add_key(int field, WireType type) { add_varint(8 * field + static_cast<int>(type)); }

  void add_varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7U) bytes_ += static_cast<char>(value | 0x80U);
    bytes_ += static_cast<char>(value);
  }

  std::string bytes_;
};

}  // namespace weft::formats
