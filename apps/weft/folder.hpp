// A folder that the ranks write into together, while the work goes on.
#pragma once

#include <weft/communicator.hpp>

#include <future>
#include <optional>

#include "formats/files.hpp"

namespace weft::cli {

/// A rank's part of a file.
struct SharedFile {
  std::string name;
  std::vector<std::pair<Index, std::string>> pieces{};  ///< Each after its offset.
  Index size = 0;                                       ///< Of the whole.

  /// For what is slow to encode and rank 0's alone: the content, in place of the pieces.
  std::function<std::string()> encode{};

  /// Adds what all ranks know to the end. Rank 0 writes it.
  void append(const Communicator& ranks, std::string text);

  /// Adds an array of which this rank has some rows, each of them after `prefix`.
  void append(const Tensor& part, std::string_view prefix = "");
};

/// Every rank makes the same calls. A file gets its name only once it is whole, and in its turn.
class Folder {
 public:
  /// Proves that `first_file` can be written there.
  Folder(const std::filesystem::path& path, const std::string& first_file, Communicator& ranks);
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Waits for the files before these, and returns while these are being written.
  void write(std::vector<SharedFile> files);

  /// Throws Error if a write has failed.
  void finish();

 private:
  [[nodiscard]] std::filesystem::path partial(const SharedFile& file) const;
  void write_own_parts();
  void give_names();

  Communicator& ranks_;
  std::filesystem::path path_;
  std::optional<formats::OutputFile> proof_;
  std::vector<SharedFile> files_;
  std::future<void> writing_;
};

}  // namespace weft::cli
