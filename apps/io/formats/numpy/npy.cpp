#include "formats/numpy/npy.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "files/text.hpp"

namespace weft::formats {
namespace {

[[noreturn]] void refuse_header() { throw Error("its NPY header is damaged; save it again"); }

/// Parses the Python dictionary in an NPY header.
class Literal {
 public:
  explicit Literal(std::string_view text) : rest_(text) {}

  bool take(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) refuse_header();
  }

  std::string_view text() {
    const bool is_single = take("'");
    if (!is_single) expect("\"");
    const std::size_t end = rest_.find(is_single ? '\'' : '"');
    if (end == std::string_view::npos) refuse_header();
    return std::exchange(rest_, rest_.substr(end + 1)).substr(0, end);
  }

  std::vector<Index> tuple() {
    std::vector<Index> numbers;
    for (expect("("); !take(")"); take(",")) {
      const auto [end, error] =
          std::from_chars(rest_.data(), rest_.data() + rest_.size(), numbers.emplace_back());
      if (error != std::errc()) refuse_header();
      rest_.remove_prefix(end - rest_.data());
      take("L");  // Python 2's long integers.
    }
    return numbers;
  }

 private:
  std::string_view rest_;
};

struct Header {
  std::string_view type;  // As in "<f4": the byte order, a kind, and a size.
  bool is_fortran = false;
  std::vector<Index> shape;
  std::string_view body;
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
      if (literal.take("[")) throw Error("its elements are structured; save one field");
      header.type = literal.text();
    } else if (key == "shape") {
      header.shape = literal.tuple();
    } else {
      header.is_fortran = literal.take("True");
      if (!header.is_fortran) literal.expect("False");
    }
  }
  if (header.type.find_first_of("<>|=") != 0) refuse_header();
  return header;
}

/// The type's code in a header, without the byte order.
std::string code_of(weft_dtype dtype) { return concat("iuf"[dtype.code], dtype.bits / 8); }

weft_dtype dtype_for(std::string_view code) {
  if (code == "b1") return dtype_of<std::uint8_t>();
  for (const std::uint8_t kind : {WEFT_INT, WEFT_UINT, WEFT_FLOAT}) {
    for (const std::uint8_t bits : {8, 16, 32, 64}) {
      if (code == code_of({kind, bits, 1}) && code != "f1") return {kind, bits, 1};
    }
  }
  if (code.starts_with('c')) throw Error("its elements are complex; save each part on its own");
  if (code.starts_with('O')) throw Error("its elements are Python objects; save plain numbers");
  throw Error(concat("its elements, ", excerpt(code),
                     ", are not integers or floats of up to 64 bits; convert them"));
}

float widen_half(std::uint16_t bits) {
  const int exponent = bits >> 10U & 31U;
  const auto fraction = static_cast<float>(bits & 1023U);
  float magnitude = std::ldexp(exponent > 0 ? 1024 + fraction : 2 * fraction, exponent - 25);
  if (exponent == 31) magnitude = fraction > 0 ? NAN : INFINITY;
  return bits >> 15U != 0 ? -magnitude : magnitude;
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

OwnedData decode_npy(std::string_view content) {
  auto [type, is_fortran, shape, body] = read_header(content);
  const weft_dtype dtype = dtype_for(type.substr(1));
  if (shape.size() > WEFT_MAX_DIMS) {
    throw Error(concat("it has ", shape.size(), " axes, and ", +WEFT_MAX_DIMS, " is the most"));
  }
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
  Tensor elements(body.data(), dtype, shape);
  const std::size_t size = dtype.bits / 8;
  const bool is_swapped = type[0] == '>' && size > 1;
  if (is_swapped || reinterpret_cast<std::uintptr_t>(body.data()) % size != 0) {
    elements = result.allocate(dtype, shape);
    std::copy_n(body.begin(), bytes, chars_of(elements));
    if (is_swapped) swap_bytes(chars_of(elements), chars_of(elements) + bytes, size);
  }
  if (type.substr(1) == "f2") {
    const auto* halves = reinterpret_cast<const std::uint16_t*>(elements.bytes());
    elements = result.allocate(dtype_of<float>(), shape);
    std::transform(halves, halves + elements.size(), elements.data<float>(), widen_half);
  }
  std::vector<Index> strides;
  for (std::size_t axis = 0; is_fortran && axis < shape.size(); ++axis) {
    strides.push_back(axis == 0 ? 1 : strides.back() * shape[axis - 1]);
  }
  result.tensor = Tensor(elements.bytes(), elements.dtype(), shape, strides);
  return result;
}

std::optional<std::string> decode_npy_text(std::string_view content) {
  const Header header = read_header(content);
  if (!header.shape.empty() || !header.type.substr(1).starts_with('U')) return std::nullopt;
  const auto text =
      transcode(header.body, header.type[0] == '>' ? "UTF-32BE" : "UTF-32LE", "UTF-8");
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

void encode_npy_text(std::string_view ascii, const Sink& sink) {
  std::string content = header_for(concat('U', ascii.size()), {});
  for (const char letter : ascii) content += little_endian(letter, 4);
  sink(content);
}

}  // namespace weft::formats
