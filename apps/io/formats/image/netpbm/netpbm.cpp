#include "formats/image/netpbm/netpbm.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <utility>

#include "files/text.hpp"

namespace weft::formats {
namespace {

bool is_netpbm_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

[[noreturn]] void refuse_netpbm(std::string_view found, const char* wanted) {
  throw Error(concat("it is damaged: it has ", excerpt(found), " in place of ", wanted,
                     "; copy or export it again"));
}

/// The words of a header, or the samples of a picture that is written as text.
struct NetpbmWords {
  std::string_view rest;
  bool has_comment = false;

  void skip_comment() {
    if (!rest.starts_with('#')) return;
    has_comment = true;
    rest.remove_prefix(std::min(rest.find_first_of("\r\n"), rest.size()));
  }

  void skip_space() {
    for (skip_comment(); !rest.empty() && is_netpbm_space(rest[0]); skip_comment())
      rest.remove_prefix(1);
  }

  std::string_view word(std::size_t longest = std::string_view::npos) {
    skip_space();
    if (rest.empty()) throw Truncated();
    std::size_t size = 0;
    longest = std::min(longest, rest.size());
    while (size < longest && !is_netpbm_space(rest[size]) && rest[size] != '#') ++size;
    return std::exchange(rest, rest.substr(size)).substr(0, size);
  }

  template <class T>
  T number(const char* meaning, std::size_t longest = std::string_view::npos) {
    const std::string_view text = word(longest);
    T value{};
    const auto [end, failure] = std::from_chars(text.begin(), text.end(), value);
    if (failure != std::errc() || end != text.end()) refuse_netpbm(text, meaning);
    return value;
  }
};

struct NetpbmPicture {
  char kind = 0;  // The second letter of the file.
  Index columns = 0, rows = 0, channels = 1, white = 1;
  double scale = 1;            // Of floats. It is negative if they are little-endian.
  std::string_view tuple{};    // What the channels of a PAM file are.
  std::string_view samples{};  // As the file has them.

  [[nodiscard]] bool is_text() const { return kind <= '3'; }
  [[nodiscard]] bool is_bitmap() const { return kind == '1' || kind == '4'; }
  [[nodiscard]] bool has_floats() const { return kind > '7'; }
  [[nodiscard]] std::vector<Index> shape() const { return {rows, columns, channels}; }
  [[nodiscard]] weft_dtype dtype() const {
    if (has_floats()) return dtype_of<float>();
    return white > 255 ? dtype_of<std::uint16_t>() : dtype_of<std::uint8_t>();
  }
};

void read_pam_header(NetpbmWords& words, NetpbmPicture& picture) {
  for (std::string_view key; (key = words.word()) != "ENDHDR";) {
    if (key == "TUPLTYPE") {
      const std::string_view line = words.rest.substr(0, words.rest.find('\n'));
      picture.tuple = trim(line);
      words.rest.remove_prefix(line.size());
    } else if (key == "WIDTH" || key == "HEIGHT") {
      (key == "WIDTH" ? picture.columns : picture.rows) = words.number<Index>("a size");
    } else if (key == "DEPTH") {
      picture.channels = words.number<std::uint16_t>("a depth");
    } else if (key == "MAXVAL") {
      picture.white = words.number<std::uint16_t>("a maximum value up to 65535");
    } else if (key == "332") {
      throw Error("it is a thumbnail of the program XV, which is not read; save it as PNG");
    } else {
      refuse_netpbm(key, "a line of a PAM header");
    }
  }
}

NetpbmPicture read_netpbm_header(NetpbmWords& words) {
  NetpbmPicture picture{.kind = words.word()[1]};
  if (picture.kind == '7') {
    read_pam_header(words, picture);
  } else {
    picture.columns = words.number<Index>("a size");
    picture.rows = words.number<Index>("a size");
    if (picture.kind == '3' || picture.kind == '6' || picture.kind == 'F') picture.channels = 3;
    if (picture.has_floats()) {
      picture.scale = words.number<double>("a scale");
    } else if (!picture.is_bitmap()) {
      picture.white = words.number<std::uint16_t>("a maximum value up to 65535");
    }
  }
  require_picture_size(picture.rows, picture.columns);
  if (picture.white == 0 || picture.channels == 0) refuse_netpbm("0", "a maximum value or a depth");
  if (!std::isnormal(picture.scale)) refuse_netpbm(concat(picture.scale), "a scale");
  return picture;
}

NetpbmPicture next_netpbm_picture(NetpbmWords& words) {
  NetpbmPicture picture = read_netpbm_header(words);
  std::string_view& rest = words.rest;
  const std::size_t size = picture.kind == '4' ? (picture.columns + 7) / 8 * picture.rows
                                               : byte_count(picture.dtype(), picture.shape());
  words.skip_comment();
  if (picture.is_text()) {
    const std::string_view all = rest;
    if (all.size() < size) throw Truncated();
    for (; !rest.empty() && rest[0] != 'P'; words.skip_space()) rest.remove_prefix(1);
    picture.samples = all.substr(0, all.size() - rest.size());
  } else {
    // One byte ends the header, but some programs on Windows write two.
    const std::size_t start = rest.starts_with("\r\n") && rest.size() == size + 2 ? 2 : 1;
    picture.samples = Bytes{rest}.text(start, size);
    rest.remove_prefix(start + size);
  }
  words.skip_space();
  return picture;
}

/// Sets the samples in order, from sample(row, place in the row).
template <class T, class Sample>
void fill_netpbm(Image& image, const NetpbmPicture& picture, const Sample& sample) {
  image.tensor = image.allocate(picture.dtype(), picture.shape());
  const Index width = picture.columns * picture.channels;
  for (Index y = 0; y < picture.rows; ++y) {
    T* row = image.tensor.data<T>() + y * width;
    for (Index i = 0; i < width; ++i) row[i] = static_cast<T>(sample(y, i));
  }
}

void read_netpbm_samples(const NetpbmPicture& picture, Image& image) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(picture.samples.data());
  const Index width = picture.columns * picture.channels;
  NetpbmWords words{picture.samples};
  const auto from_text = [&]<class T>(T) {
    fill_netpbm<T>(image, picture, [&](Index, Index) { return words.number<T>("a sample"); });
  };
  if (picture.kind == '1') {  // In a bitmap, 1 is black, and the digits need no spaces.
    fill_netpbm<std::uint8_t>(image, picture, [&](Index, Index) {
      return words.number<int>("a sample", 1) == 0 ? 255 : 0;
    });
  } else if (picture.kind == '4') {
    fill_netpbm<std::uint8_t>(image, picture, [&](Index y, Index x) {
      return (bytes[y * ((width + 7) / 8) + x / 8] & 0x80U >> x % 8) == 0 ? 255 : 0;
    });
  } else if (picture.is_text()) {
    picture.white > 255 ? from_text(std::uint16_t{}) : from_text(std::uint8_t{});
  } else if (picture.has_floats()) {  // The bottom row comes first.
    const Bytes floats{picture.samples, picture.scale > 0};
    fill_netpbm<float>(image, picture, [&](Index y, Index i) {
      const std::uint32_t bits = floats.number(4 * ((picture.rows - 1 - y) * width + i), 4);
      return std::bit_cast<float>(bits) / std::abs(picture.scale);
    });
  } else if (picture.white > 255) {
    fill_netpbm<std::uint16_t>(image, picture, [bytes, width](Index y, Index i) {
      return bytes[2 * (y * width + i)] << 8U | bytes[2 * (y * width + i) + 1];
    });
  } else {
    image.tensor = {const_cast<std::uint8_t*>(bytes), picture.dtype(), picture.shape()};
  }
}

}  // namespace

bool is_netpbm(std::string_view content) {
  return content.size() > 2 && content[0] == 'P' &&
         std::string_view("1234567fF").find(content[1]) != std::string_view::npos &&
         (is_netpbm_space(content[2]) || content[2] == '#');
}

Image decode_netpbm(std::string_view content, Purpose /*purpose*/, const FileOptions& options) {
  if (!is_netpbm(content)) throw Error("it is not a Netpbm image");
  Image image;
  NetpbmWords words{content};
  NetpbmPicture picture = next_netpbm_picture(words);
  Index readable = 1;
  try {
    for (; is_netpbm(words.rest); ++readable) {
      ++image.pages;
      const NetpbmPicture next = next_netpbm_picture(words);
      if (image.pages == options.page) picture = next;
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the pictures before it are whole.
  }
  require_page(image.pages, readable, "frames", options);
  read_netpbm_samples(picture, image);

  if (picture.has_floats()) {
    image.white = 1;
  } else if (!picture.is_bitmap() && picture.white != 255 && picture.white != 65535) {
    image.white = picture.white;
  }
  const bool may_have_alpha = picture.channels == 2 || picture.channels == 4;
  if (may_have_alpha && (picture.tuple.empty() || picture.tuple.ends_with("_ALPHA")))
    image.alpha = Alpha::straight;
  image.is_cmyk = picture.tuple == "CMYK" && picture.channels == 4 && !image.white;
  if (picture.is_bitmap() || picture.kind >= '7') image.note_unkept("its format");
  if (words.has_comment) image.note_unkept("its comment");
  if (!words.rest.empty()) image.note_unkept("the data after its picture");
  return image;
}

}  // namespace weft::formats
