// A folder that the ranks write into together, while the work goes on.
#pragma once

#include <weft/communicator.hpp>

#include <future>
#include <optional>

#include "runs/folders/folder_owner.hpp"

namespace weft::cli {

/// A rank's part of a file.
struct SharedFile {
  std::string name;
  std::vector<std::pair<Index, std::string>> pieces{};  ///< Each after its offset.
  Index size = 0;                                       ///< Of the whole.

  /// For what is slow to encode and rank 0's alone: the content, in place of the pieces.
  std::function<std::string()> encode{};

  /// The pieces are rank 0's, and go at the end of the file that already has the name.
  bool is_appended = false;

  /// Adds what all ranks know to the end. Rank 0 writes it.
  void append(const Communicator& ranks, std::string text);

  /// Adds an array of which this rank has some rows, each of them after `prefix`.
  void append(const Tensor& part, std::string_view prefix = "");
};

/// Every rank makes the same calls. A file gets its name only once it is whole, and in its turn.
class Folder {
 public:
  enum class Naming : std::uint8_t {
    now,
    later,  ///< With the next files that are named. If none are, these are dropped.
  };

  /// Takes the folder that the settings name, or throws InputError. It touches no file in it.
  Folder(const Registry& registry, const OperationInfo& operation, const Settings& settings,
         Communicator& ranks);
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Rank 0's answer, for every rank.
  [[nodiscard]] bool is_so_on_rank_0(bool answer) const;

  /// These are as for FolderOwner. The earlier run makes way when the first files are named.
  [[nodiscard]] bool resumes() const { return resumes_; }
  [[nodiscard]] bool has_earlier_run() const { return has_earlier_run_; }
  [[nodiscard]] std::set<std::string> missing_files() const;
  void require_free(Index first_frame) const;

  /// Says where the earlier run is kept, once finish() has followed those first files.
  [[nodiscard]] const std::string& note() const { return note_; }

  /// Waits for the files before these, and returns while these are being written.
  void write(std::vector<SharedFile> files, Naming naming = Naming::now);

  /// Throws Error if a write has failed.
  void finish();

  /// The same, at the end of a run.
  void close();

 private:
  void write_own_parts(std::size_t first);
  void give_names();

  Communicator& ranks_;
  std::optional<FolderOwner> owner_;  // On rank 0.
  std::filesystem::path path_;
  bool resumes_ = false, has_earlier_run_ = false, has_begun_ = false, has_named_ = false;
  std::string note_;
  std::vector<SharedFile> files_;  // That have no names yet.
  Naming naming_ = Naming::now;
  std::future<void> writing_;
};

}  // namespace weft::cli
