// What a file format says about itself. To add a format, put a .cpp file in a folder under formats/
// and define a RegisteredFormat in it. The flags that all formats share are in file_options.hpp.
#pragma once

#include <weft/description.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "samples/array.hpp"

namespace weft::formats {

/// How strong the evidence is that a file has a format. The strongest decides.
enum class Match : std::uint8_t {
  none,
  guess,
  short_signature,  ///< The first bytes fit, but the start of a text file could too.
  extension,        ///< The extension fits, and the content does not contradict it.
  signature,
};

struct Decoded {
  OwnedData data;   ///< May be a view of the file's content.
  Index pages = 1;  ///< In the whole file.
  /// Whether a writer will copy from the file what `data` leaves out; see image/originals.hpp.
  bool keeps_original = false;
};

/// A Source may keep a reference to `data`, but not to the rest of the request.
struct WriteRequest {
  std::string extension;  ///< In lower case, with its dot.
  PortKind kind;
  const Data& data;
  const FileOptions& options;
};

/// A function that is left out is an ability that the format lacks. The functions throw errors
/// whose message can follow the file's name, such as "it is truncated".
struct Format {
  std::string name;
  std::vector<std::string> extensions;  ///< In lower case, with their dots.
  std::vector<PortKind> kinds;          ///< The kinds of port that it suits, the best first.

  /// For these kinds of port, read() also gets any file that no format recognises.
  std::vector<PortKind> default_for{};
  bool may_be_gzipped = true;         ///< Counts for the kinds in `default_for`.
  std::optional<Index> most_bytes{};  ///< The largest file; counts for the same kinds.

  bool holds_complex = false;  ///< Whether write() takes complex numbers.

  /// The file option that picks a part of such a file, if there is one.
  std::string part_option{};

  std::function<Match(std::string_view content, const std::string& extension)> recognise{};
  std::function<Decoded(std::string_view content, PortKind, const FileOptions&)> read{};

  /// Throws InputError if the format cannot hold the data. The Source that it returns does not.
  std::function<Source(const WriteRequest&)> write{};

  /// Loads the codec module that write() needs, so that its absence shows before the work starts.
  std::function<void()> load_writer{};

  /// For a format that is a header and then the elements in row-major order. Each rank can then
  /// write its own rows.
  std::string (*header)(weft_dtype dtype, const std::vector<Index>& shape) = nullptr;

  /// Names what an input file would lose if an output replaced it; empty if it would lose nothing.
  std::function<std::string(std::string_view original, const std::string& extension)>
      loss_in_place{};

  /// Is used instead of write() when an output replaces an input. It keeps the parts of the
  /// original that were not read.
  Source (*rewrite)(const WriteRequest& request, std::string_view original,
                    const FileOptions& read_with) = nullptr;
};

/// Makes a format known for as long as this object lives. Define it at namespace scope.
class RegisteredFormat {
 public:
  explicit RegisteredFormat(Format format);
  RegisteredFormat(const RegisteredFormat&) = delete;
  RegisteredFormat& operator=(const RegisteredFormat&) = delete;
  ~RegisteredFormat();

 private:
  Format format_;
};

/// In the order of their names.
const std::vector<const Format*>& all_formats();

/// The format that has this lower-case extension, or null.
const Format* format_with_extension(const std::string& extension);

/// A Source for content that has been encoded already.
Source source_of(std::string content);

}  // namespace weft::formats
