#include "formats/numpy/npy.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "files/text.hpp"
#include "formats/numpy/dtype.hpp"
#include "samples/small_floats.hpp"

namespace weft::formats {
namespace {

[[noreturn]] void refuse_header() { throw Error("its NPY header is damaged; save it again"); }

/// Parses the Python dictionary in an NPY header.
class Literal {
 public:
  explicit Literal(std::string_view text) : rest_(text) {}

  bool take(std::string_view token) {
    skip_blanks();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) refuse_header();
  }

  std::string_view text() {
    take("u");  // Python 2's Unicode strings.
    const bool is_single = take("'");
    if (!is_single) expect("\"");
    const std::size_t end = rest_.find(is_single ? '\'' : '"');
    if (end == std::string_view::npos) refuse_header();
    return std::exchange(rest_, rest_.substr(end + 1)).substr(0, end);
  }

  std::vector<Index> tuple() {
    std::vector<Index> numbers;
    const bool is_list = take("[");
    if (!is_list) expect("(");
    for (; !take(is_list ? "]" : ")"); take(",")) {
      const auto [end, error] =
          std::from_chars(rest_.data(), rest_.data() + rest_.size(), numbers.emplace_back());
      if (error != std::errc()) refuse_header();
      rest_.remove_prefix(end - rest_.data());
      take("L");  // Python 2's long integers.
    }
    return numbers;
  }

 private:
  /// Comments and line ends count as blanks.
  void skip_blanks() {
    for (bool is_comment = false; !rest_.empty(); rest_.remove_prefix(1)) {
      is_comment = rest_[0] == '#' || (is_comment && rest_[0] != '\n');
      if (!is_comment && rest_.substr(0, 1).find_first_of(" \t\r\n\f") != 0) return;
    }
  }

  std::string_view rest_;
};

struct Header {
  bool is_structured = false;  // If so, the rest is not read.
  std::string_view type{};
  bool is_fortran = false;
  std::vector<Index> shape{};
  std::string_view body{};
};

Header read_header(std::string_view content) {
  if (!content.starts_with(npy_signature)) throw Error("it is not an NPY array");
  const Bytes bytes{content, false};
  const std::size_t version = bytes.number(6, 1);
  if (version < 1 || version > 3) throw Error(concat("its NPY version, ", version, ", is unknown"));
  const std::size_t start = version == 1 ? 10 : 12;
  const std::string_view dictionary = bytes.text(start, bytes.number(8, start - 8));

  Header header;
  header.body = content.substr(start + dictionary.size());
  Literal literal(dictionary);
  literal.expect("{");
  std::vector<std::string_view> missing{"descr", "fortran_order", "shape"};
  for (; !missing.empty(); literal.take(",")) {
    const std::string_view key = literal.text();
    if (std::erase(missing, key) == 0) refuse_header();
    literal.expect(":");
    if (key == "descr") {
      if (literal.take("[")) return {.is_structured = true};
      if (literal.take("(")) throw Error("its elements are arrays; save plain numbers");
      header.type = literal.text();
    } else if (key == "shape") {
      header.shape = literal.tuple();
    } else {
      header.is_fortran = literal.take("True");
      if (!header.is_fortran) literal.expect("False");
    }
  }
  return header;
}

/// The type's code in a header, without the byte order.
std::string code_of(weft_dtype dtype) {
  return concat(dtype.code == WEFT_COMPLEX ? 'c' : "iuf"[dtype.code], dtype.bits / 8);
}

/// A type of the elements' size. Floats that Weft does not compute on stay bit patterns for now.
weft_dtype stored_dtype(NumpyType type) {
  const bool is_float = type.kind == 'f' && (type.size == 4 || type.size == 8);
  const std::uint8_t integer = type.kind == 'i' ? WEFT_INT : WEFT_UINT;
  const auto bits = static_cast<std::uint8_t>(8 * type.size);
  if (type.kind == 'c') return {WEFT_COMPLEX, bits, 1};
  return {is_float ? std::uint8_t{WEFT_FLOAT} : integer, bits, 1};
}

Tensor narrow_long_doubles(const Tensor& elements, OwnedData& owner, const Note& note) {
  const Tensor doubles = owner.allocate(dtype_of<double>(), elements.shape());
  const auto* wide = reinterpret_cast<const long double*>(elements.bytes());
  bool is_rounded = false;
  std::transform(wide, wide + elements.size(), doubles.data<double>(), [&](long double value) {
    const auto narrow = static_cast<double>(value);
    if (std::isinf(narrow) && !std::isinf(value))
      throw Error("its long doubles are too large for float64; scale them");
    is_rounded |= narrow != value && !std::isnan(value);
    return narrow;
  });
  if (is_rounded) note("has long doubles, which are rounded to float64");
  return doubles;
}

std::string header_for(const std::string& type, const std::vector<Index>& shape) {
  std::string dictionary = concat("{'descr': '<", type, "', 'fortran_order': False, 'shape': (",
                                  join(shape), shape.size() == 1 ? ",), }" : "), }");
  // The elements start at a multiple of 64 bytes.
  dictionary.append(63 - (10 + dictionary.size()) % 64, ' ') += '\n';
  return concat(npy_signature, little_endian(1, 2), little_endian(dictionary.size(), 2),
                dictionary);
}

}  // namespace

OwnedData decode_npy(std::string_view content, const Note& note) {
  auto [is_structured, spelling, is_fortran, shape, body] = read_header(content);
  if (is_structured) throw Error("its elements are structured; save one field");
  const NumpyType type = parse_numpy_type(spelling);
  require_numbers(type, spelling);
  const weft_dtype dtype = stored_dtype(type);
  require_few_axes(shape);
  if (shape.empty()) shape = {1};
  const Index bytes = byte_count(dtype, shape);
  if (bytes > std::ssize(body)) {
    throw Error(concat("it is truncated: its header promises ", bytes, " bytes, and ", body.size(),
                       " follow; copy or save it again"));
  }
  if (body.substr(bytes).starts_with(npy_signature)) {
    throw Error("it holds several arrays, one after the other; save each in a file of its own");
  }

  OwnedData result;
  const bool is_swapped = type.is_big_endian && type.size > 1;
  Tensor elements(body.data(), dtype, shape);
  if (is_swapped || !is_aligned(elements)) elements = result.copy(elements);
  const std::size_t number_size = type.kind == 'c' ? type.size / 2 : type.size;
  if (is_swapped) swap_bytes(chars_of(elements), chars_of(elements) + bytes, number_size);
  if (type.kind == 'f' && type.size == 2) elements = widen_floats(elements, ieee_half, result);
  if (number_size > sizeof(double)) elements = narrow_long_doubles(elements, result, note);
  if (result.memory.size() > 1) result.memory.erase(result.memory.begin());  // The first copy.
  std::vector<Index> strides;
  for (std::size_t axis = 0; is_fortran && axis < shape.size(); ++axis) {
    strides.push_back(axis == 0 ? 1 : strides.back() * shape[axis - 1]);
  }
  result.tensor = Tensor(elements.bytes(), elements.dtype(), shape, strides);
  return result;
}

bool is_npy_annotation(std::string_view content) {
  const Header header = read_header(content);
  const char kind = parse_numpy_type(header.type).kind;
  return header.is_structured || std::string_view("USaMmO").find(kind) != std::string_view::npos;
}

std::optional<std::string> decode_npy_text(std::string_view content) {
  const Header header = read_header(content);
  const NumpyType type = parse_numpy_type(header.type);
  if (!header.shape.empty() || type.kind != 'U') return std::nullopt;
  const auto text = transcode(header.body, type.is_big_endian ? "UTF-32BE" : "UTF-32LE", "UTF-8");
  if (!text) throw Error("its text is damaged; save it again");
  return text->substr(0, text->find('\0'));
}

std::string npy_header(weft_dtype dtype, const std::vector<Index>& shape) {
  return header_for(code_of(dtype), shape);
}

void encode_npy(const Tensor& tensor, const Sink& sink) {
  sink(npy_header(tensor.dtype(), tensor.shape()));
  stream_elements(tensor, sink);
}

std::string encode_npy_text(std::string_view ascii) {
  std::string content = header_for(concat('U', ascii.size()), {});
  for (const char letter : ascii) content += little_endian(letter, 4);
  return content;
}

}  // namespace weft::formats
