// A folder that the ranks write into together, while the work goes on.
#pragma once

#include <weft/communicator.hpp>

#include <future>
#include <optional>

#include "runs/folders/folder_owner.hpp"
#include "runs/session.hpp"

namespace weft::io {

/// A rank's part of a file.
struct SharedFile {
  std::string name;
  std::vector<std::pair<Index, std::string>> pieces{};  ///< Offsets, and the bytes to write there.
  Index size = 0;                                       ///< The size of the whole file.

  /// Gives the content instead of `pieces`, on rank 0. It runs on the writing thread, so it suits
  /// formats that are slow to encode.
  std::function<std::string()> encode{};

  /// Whether rank 0's pieces are appended to the existing file.
  bool is_appended = false;

  /// Whether the file must be on the disk before later ones are renamed. Only appending may skip
  /// that.
  bool is_synced = true;

  /// Appends text that every rank has. Rank 0 writes it.
  void append(const Communicator& ranks, std::string text);

  /// Appends an array of which this rank has some rows, and puts `prefix` before each row.
  void append(const Tensor& part, std::string_view prefix = "");
};

/// Every rank makes the same calls. Files are written under temporary names, and are renamed in
/// order once they are complete.
class Folder {
 public:
  enum class Rename : std::uint8_t {
    now,
    later,  ///< Along with the next files that are renamed, or never.
  };

  /// Locks the folder that the settings name, or throws InputError. It changes no file in it.
  Folder(const Registry& registry, const OperationInfo& operation, const Settings& settings,
         Session& session);
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// See FolderOwner for these. The earlier run is moved aside when the first files are renamed.
  [[nodiscard]] bool resumes() const { return resumes_; }
  [[nodiscard]] bool has_earlier_run() const { return has_earlier_run_; }
  [[nodiscard]] std::set<std::string> missing_files() const;
  void require_free(Index first_frame) const;

  /// Says where the earlier run has gone. It is set once finish() has followed those first files.
  [[nodiscard]] const std::string& note() const { return note_; }

  /// Waits for the previous files, and then starts to write these in the background.
  void write(std::vector<SharedFile> files, Rename renaming = Rename::now);

  /// Waits for the files that are being written. Throws Error if a write has failed.
  void finish();

  /// Calls finish(), and saves the list of files at the end of a run.
  void close();

 private:
  void write_own_parts(std::size_t first);
  void rename_into_place();

  Communicator& ranks_;
  std::optional<FolderOwner> owner_;  // On rank 0.
  std::filesystem::path path_;
  bool resumes_ = false, has_earlier_run_ = false, has_begun_ = false, has_renamed_ = false;
  std::string note_;
  std::vector<SharedFile> files_;  // Those that have not been renamed yet.
  Rename renaming_ = Rename::now;
  std::future<void> writing_;
};

}  // namespace weft::io
