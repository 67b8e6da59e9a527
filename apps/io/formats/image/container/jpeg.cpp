#include "formats/image/container/jpeg.hpp"

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <set>
#include <vector>

#include "files/bytes.hpp"
#include "formats/image/container/tiff.hpp"

namespace weft::formats {
namespace {

enum Marker : std::uint8_t {
  baseline = 0xC0,
  progressive = 0xC2,
  huffman_tables = 0xC4,
  first_restart = 0xD0,
  end_of_image = 0xD9,
  start_of_scan = 0xDA,
  quantization = 0xDB,
  app0 = 0xE0,
  app1 = 0xE1,
  app2 = 0xE2,
  app14 = 0xEE,
  app15 = 0xEF,
  comment = 0xFE,
};

struct Segment {
  std::size_t marker;
  std::string_view gap;   // The bytes between the last segment and this one, such as a scan's data.
  std::string_view body;  // Without its length.
};

/// The segments up to and including the end marker. Throws if there is no end marker, since libjpeg
/// would fill the rest of the picture with grey.
std::vector<Segment> segments_of(std::string_view jpeg) {
  const Bytes bytes{jpeg};
  std::vector<Segment> segments;
  for (std::size_t last_end = 2, at = 2;;) {
    at = jpeg.find('\xFF', at);
    if (at == std::string_view::npos) throw Truncated();
    const std::string_view gap = jpeg.substr(last_end, at - last_end);
    const std::size_t marker = bytes.number(++at, 1);
    if (marker <= 1 || marker == 0xFF || (marker >= first_restart && marker < end_of_image))
      continue;
    const std::size_t length =
        marker == end_of_image ? 0 : std::max<std::size_t>(bytes.number(at + 1, 2), 2);
    segments.push_back({marker, gap, bytes.text(at + 1, length).substr(length > 0 ? 2 : 0)});
    if (marker == end_of_image) return segments;
    last_end = at += 1 + length;
  }
}

/// The header of a Huffman-coded frame, which nearly all JPEG files have.
struct Frame {
  explicit Frame(const std::vector<Segment>& segments) {
    const auto header = std::ranges::find_if(segments, [](const Segment& segment) {
      return segment.marker >= baseline && segment.marker <= progressive;
    });
    if (header == segments.end()) return;
    const Bytes bytes{header->body};
    is_sequential = header->marker != progressive;
    rows = bytes.number(1, 2);
    columns = bytes.number(3, 2);
    for (std::size_t i = 0; i < bytes.number(5, 1); ++i) {
      const std::size_t factors = bytes.number(7 + 3 * i, 1);
      sampling.push_back(static_cast<Index>(factors / 16 * (factors % 16)));
    }
  }

  /// The number of 8 x 8 blocks in all components, at least.
  [[nodiscard]] Index blocks() const {
    if (sampling.empty()) return 0;
    const Index finest = std::max<Index>(std::ranges::max(sampling), 1);
    return rows * columns / 64 * std::reduce(sampling.begin(), sampling.end()) / finest;
  }

  bool is_sequential = false;
  Index rows = 0, columns = 0;
  std::vector<Index> sampling;  // For each component, its blocks in a coding unit.
};

/// Whether a picture of the same size follows, as in a stereo pair. A smaller one is a preview.
bool has_second_frame(std::string_view rest, const Frame& first) {
  const std::size_t start = rest.find("\xFF\xD8\xFF");
  if (start == std::string_view::npos) return false;
  try {
    const Frame second(segments_of(rest.substr(start)));
    return second.rows == first.rows && second.columns == first.columns;
  } catch (const Truncated&) {
    return false;  // Whatever follows, the first picture is whole.
  }
}

/// Whether a progressive file has the last bit of every coefficient of every component.
bool has_all_scans(const std::vector<Segment>& segments, const Frame& frame) {
  std::set<std::pair<std::size_t, std::size_t>> finished;  // Component and coefficient.
  for (const Segment& segment : segments) {
    if (segment.marker != start_of_scan) continue;
    const Bytes scan{segment.body};
    const std::size_t components = scan.number(0, 1);
    const Bytes range{scan.text(1 + 2 * components, 3)};  // First, last, and the bits left out.
    for (std::size_t i = 0; i < components && range.number(2, 1) % 16 == 0; ++i) {
      for (std::size_t k = range.number(0, 1); k <= range.number(1, 1); ++k) {
        finished.emplace(scan.number(1 + 2 * i, 1), k);
      }
    }
  }
  return finished.size() >= 64 * frame.sampling.size();
}

/// Whether a single-scan file has a run of zeros, as a lost disk sector leaves. Zeros are valid
/// codes, but occur in a real picture only if the first code of the luma table ends a block.
bool has_lost_stretch(const std::vector<Segment>& segments, Index trailing_zeros) {
  if (std::ranges::count(segments, start_of_scan, &Segment::marker) != 1) return false;
  constexpr char luma_ac = 0x10;
  for (const Segment& segment : segments) {
    // Each table is its name, 16 counts, and as many symbols.
    for (std::string_view rest = segment.body;
         segment.marker == huffman_tables && rest.size() > 17;) {
      if (rest[0] == luma_ac && rest[17] == 0) return false;
      std::size_t size = 17;
      for (const unsigned char count : rest.substr(1, 16)) size += count;
      rest.remove_prefix(std::min(size, rest.size()));
    }
  }
  const std::string_view scan = segments.back().gap;
  return scan.substr(0, scan.size() - trailing_zeros).find(std::string(256, '\0')) !=
         std::string_view::npos;
}

/// Names what a rewritten file would lose of this segment; empty if OpenCV writes an equivalent.
std::string_view metadata_in(const Segment& segment) {
  const auto [marker, gap, body] = segment;
  if (marker == app0 && body.starts_with("JFIF")) {
    return body.size() > 7 && body[7] != 0 ? "its resolution in dpi" : "";
  }
  if (marker == app1) return "its EXIF or XMP data";
  if (marker == app2 && body.starts_with("ICC")) return "its colour profile";
  if (marker == comment) return "its comment";
  if (marker >= app0 && marker <= app15 && marker != app14) return "its metadata";
  if (marker == quantization && body.size() > 64 && body[0] == 0) {
    constexpr int sum_at_quality_95 = 369;  // OpenCV's quality.
    int sum = 0;
    for (const unsigned char step : body.substr(1, 64)) sum += step;
    if (sum < sum_at_quality_95) return "its quality, which is above 95";
  }
  return "";
}

/// libjpeg prints only its first complaint, so one about a harmless flaw would hide real damage.
void repair_harmless_flaws(std::string& content, const std::vector<Segment>& segments,
                           const Frame& frame) {
  const auto place_of = [&](std::string_view part) {
    return &content[part.data() - content.data()];
  };
  bool is_header = true;
  for (const auto& [marker, gap, body] : segments) {
    if (is_header) std::fill_n(place_of(gap), gap.size(), '\xFF');  // The only valid padding.
    if (marker == app0 && body.starts_with("JFIF") && body.size() > 5) place_of(body)[5] = 1;
    if (marker != start_of_scan) continue;
    is_header = false;
    // A sequential scan has coefficients 0 to 63, whatever its last three bytes say.
    if (frame.is_sequential && body.size() > 3)
      std::copy_n("\0\x3F\0", 3, place_of(body) + body.size() - 3);
  }
}

}  // namespace

Container inspect_jpeg(std::string& content) {
  const std::vector<Segment> segments = segments_of(content);
  const Frame frame(segments);
  Container container{.decoded_bytes = frame.rows * frame.columns * std::ssize(frame.sampling)};
  Index coded_bytes = 0;
  bool has_more_pictures = false;
  for (const Segment& segment : segments) {
    coded_bytes += std::ssize(segment.gap);
    if (segment.marker == app1 && segment.body.starts_with("Exif")) {
      container.orientation = orientation_in(segment.body);
    }
    has_more_pictures |= segment.marker == app2 && segment.body.starts_with("MPF");
    container.note_metadata(metadata_in(segment));
  }
  if (8 * coded_bytes < frame.blocks()) {  // A block takes at least one bit.
    throw Error(concat("it is damaged: ", coded_bytes, " bytes of JPEG data cannot hold ",
                       frame.columns, " x ", frame.rows, " pixels; copy or export it again"));
  }
  const std::string_view last_scan = segments.back().gap;
  container.trailing_zeros = std::ssize(last_scan) - (last_scan.find_last_not_of('\0') + 1);
  if (!frame.is_sequential && !has_all_scans(segments, frame))
    container.flaw = "its last scans are missing";
  if (frame.is_sequential && has_lost_stretch(segments, container.trailing_zeros)) {
    container.flaw = "a stretch of it is all zeros";
  }
  const std::string_view rest =
      std::string_view(content).substr(last_scan.end() + 2 - content.data());
  has_more_pictures |= rest.starts_with("\xFF\xD8");
  if (has_more_pictures && has_second_frame(rest, frame)) container.pages = 2;

  if (rest.find_first_not_of('\0') < rest.size())
    container.note_metadata("the data after its picture");
  if (frame.sampling.size() == 4) container.note_metadata("its CMYK inks");
  if (frame.sampling.size() == 3 && frame.sampling[0] < 4 * frame.sampling[1]) {
    container.note_metadata("its colour resolution, which is above 4:2:0");
  }
  repair_harmless_flaws(content, segments, frame);
  return container;
}

void require_intact_jpeg(const std::string& complaint, const Container& container, bool is_lossy) {
  std::string flaw = container.flaw;
  if (!complaint.empty()) {
    long stray = 0;
    unsigned marker = 0;
    if (std::sscanf(complaint.c_str(), "Corrupt JPEG data: %ld extraneous bytes before marker %x",
                    &stray, &marker) != 2) {
      throw Error("its JPEG data is damaged; copy or export it again");
    }
    // Zeros after the last pixel are padding. Zeros that libjpeg took for pixels are lost data.
    constexpr Index read_ahead = 16;
    const Index zeros_used = container.trailing_zeros - stray;
    if (marker != end_of_image || zeros_used < 0 || zeros_used > read_ahead) {
      flaw = concat(stray, " bytes are left over");
    }
  }
  if (flaw.empty() || is_lossy) return;
  throw Error(concat("its JPEG data is damaged: ", flaw,
                     "; copy it again, or give --lossy if the picture looks right"));
}

}  // namespace weft::formats
