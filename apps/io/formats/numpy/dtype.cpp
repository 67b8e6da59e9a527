#include "formats/numpy/dtype.hpp"

#include <weft/error.hpp>

#include <array>
#include <bit>
#include <charconv>

#include "files/text.hpp"

namespace weft::formats {
namespace {

struct NumpyAliases {
  char kind;
  std::size_t size;
  std::string_view names;  // Each has a blank on both sides.
};

// The sizes of C's types are this machine's, as they are in NumPy.
constexpr auto numpy_aliases = std::to_array<NumpyAliases>({
    {'b', 1, " ? bool bool_ bool8 "},
    {'i', 1, " b int8 byte "},
    {'u', 1, " B uint8 ubyte "},
    {'i', 2, " h int16 short "},
    {'u', 2, " H uint16 ushort "},
    {'i', 4, " i int32 intc "},
    {'u', 4, " I uint32 uintc "},
    {'i', 8, " l q p n int64 int int_ int0 intp long longlong "},
    {'u', 8, " L Q P N uint64 uint uint0 uintp ulong ulonglong "},
    {'f', 2, " e float16 half "},
    {'f', 4, " f float32 single "},
    {'f', 8, " d float64 float float_ double "},
    {'f', sizeof(long double), " g float128 longdouble longfloat "},
    {'c', 8, " F complex64 csingle "},
    {'c', 16, " D complex complex128 cdouble "},
    {'c', 32, " G complex256 clongdouble "},
    {'O', 0, " object object_ "},
    {'S', 0, " c bytes bytes_ "},
    {'U', 0, " str str_ unicode "},
    {'V', 0, " void "},
});

}  // namespace

NumpyType parse_numpy_type(std::string_view spelling) {
  const bool is_big_endian = spelling.starts_with('>');
  if (spelling.find_first_of("<>|=") == 0) spelling.remove_prefix(1);
  const std::string word = concat(' ', spelling, ' ');
  for (const auto& [kind, size, names] : numpy_aliases) {
    if (names.find(word) != std::string_view::npos) return {kind, size, is_big_endian};
  }
  if (spelling.starts_with("datetime") || spelling.starts_with("timedelta")) return {'M'};
  if (spelling.empty()) return {};
  NumpyType type{spelling[0], 0, is_big_endian};
  const char* end = std::to_address(spelling.end());
  const char* rest = std::from_chars(spelling.data() + 1, end, type.size).ptr;
  const bool has_unit = rest != end && *rest == '[';
  return rest == end || (has_unit && (type.kind == 'M' || type.kind == 'm')) ? type : NumpyType{};
}

void require_numbers(NumpyType type, std::string_view spelling) {
  const bool has_usual_size = std::has_single_bit(type.size) && type.size <= 8;
  switch (type.kind) {
    case 'b':
      if (type.size == 1) return;
      break;
    case 'i':
    case 'u':
      if (has_usual_size) return;
      break;
    case 'f':
      if ((has_usual_size && type.size > 1) || type.size == sizeof(long double)) return;
      break;
    case 'c':
      if (type.size == 8 || type.size == 16) return;
      throw Error("its complex numbers are neither complex64 nor complex128; convert them");
    case 'O':
      throw Error("its elements are Python objects; save plain numbers");
    case 'S':
    case 'a':
    case 'U':
      throw Error("its elements are text; save plain numbers");
    case 'M':
    case 'm':
      throw Error("its elements are dates or durations; save plain numbers");
    case 'V':
      throw Error("its elements are raw bytes, as NumPy saves bfloat16; save them as float32");
    default:
      break;
  }
  throw Error(concat("its elements, ", excerpt(spelling),
                     ", are not plain integers or floats; convert them"));
}

}  // namespace weft::formats
