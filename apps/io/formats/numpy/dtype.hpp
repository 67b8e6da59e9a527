// The spellings of a type that numpy.dtype() takes, as they stand in an NPY header.
#pragma once

#include <cstddef>
#include <string_view>

namespace weft::formats {

struct NumpyType {
  char kind = 0;         ///< As NumPy's: 'b', 'i', 'u', 'f', 'c', 'U' and so on. 0 if unknown.
  std::size_t size = 0;  ///< In bytes, if it is a number or a boolean.
  bool is_big_endian = false;
};

/// Takes a code such as "<f4", a letter such as "f", or a name such as "float32".
NumpyType parse_numpy_type(std::string_view spelling);

/// Throws Error with what the elements are, unless they are numbers or booleans.
void require_numbers(NumpyType type, std::string_view spelling);

}  // namespace weft::formats
