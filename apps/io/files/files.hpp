// Reading a user's file, and replacing one without ever leaving it half written.
#pragma once

#include <weft/tensor.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "files/temporary_path.hpp"
#include "files/text.hpp"
#include "samples/array.hpp"

namespace weft::formats {

/// A path for a message: in quotes, and on one line.
std::string quote(const std::filesystem::path& path);

/// The absolute path with every link followed, also a link to what does not exist yet. It is the
/// same for all spellings of one file.
std::filesystem::path real_path(const std::filesystem::path& path);

/// Reads a whole file, or throws InputError with the cause. Without `most_bytes`, memory is the
/// limit.
std::string read_file(const std::filesystem::path& path, std::optional<Index> most_bytes = {});

/// Gives the sink a file's bytes a piece at a time, or throws InputError with the cause.
void stream_file(const std::filesystem::path& path, const Sink& sink);

/// Up to that many bytes from the start of a regular file; none if it is anything else.
std::string read_start(const std::filesystem::path& path, Index most_bytes);

/// A file's bytes, and the owner of their memory.
struct Content {
  std::string_view bytes;
  std::shared_ptr<const void> owner;
  bool is_mapped = false;  ///< False for a copy, as of a pipe.
};

Content own(std::string bytes);

enum class Paging : std::uint8_t {
  at_once,    ///< Reads the pages now, so that no later use waits for the disk.
  on_demand,  ///< Lets a process use part of a file that is larger than its memory.
};

/// Maps a file, or reads it if it cannot be mapped, as with a pipe. Throws InputError with the
/// cause.
Content map_file(const std::filesystem::path& path, Paging paging);

/// Gives back the memory that reading a mapped file has taken. Its bytes stay readable.
void release_pages(std::string_view mapped);

/// Runs `body`, and turns its failure into an InputError that names the file.
template <class Body>
auto reading(const std::filesystem::path& path, const Body& body) {
  const auto refusal = [&](const std::string& cause) {
    return InputError(concat("cannot read ", quote(path), ": ", cause));
  };
  try {
    return body();
  } catch (const Error& failure) {
    throw refusal(failure.what());
  } catch (const std::system_error& failure) {
    throw refusal(failure.code().message() + "; check the path");
  } catch (const std::bad_alloc&) {
    throw refusal("it does not fit in memory; shrink it, or free some memory");
  }
}

/// Writes into an existing file, and syncs it to the disk. Throws std::system_error.
void write_at(const std::filesystem::path& path, Index offset, const Source& source);

/// Removes the temporary files that a killed run has left when it wrote an OutputFile. It lists
/// each folder once. Safe to share between threads.
class Leftovers {
 public:
  /// No other process may be writing `output`.
  void remove_for(const std::filesystem::path& output);

 private:
  std::mutex mutex_;
  std::map<std::string, std::vector<std::string>> names_;  // By folder.
};

class OutputFile {
 public:
  /// Makes the missing folders and proves that the file can be written, or throws InputError. The
  /// file itself is not touched.
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Removes the folders that it made, if they are still empty.
  ~OutputFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool is_stream() const { return is_stream_; }

  /// Writes under a temporary name, and renames. A file that was there passes on its mode and
  /// group.
  void write(std::string_view content) const;
  void write(const Source& source) const;

  /// Like write(), but `fill` writes the temporary file itself.
  void replace(const std::function<void(const std::filesystem::path&)>& fill) const;

 private:
  void prepare();
  void remove_made_folders();

  std::filesystem::path path_;
  std::filesystem::path destination_;  // With links followed, so that they stay links.
  bool is_stream_ = false;             // A pipe or a terminal, which cannot be renamed over.
  std::list<TemporaryPath> made_folders_;
};

}  // namespace weft::formats
