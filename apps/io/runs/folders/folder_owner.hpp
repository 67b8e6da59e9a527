// Rank 0's duties for a run's folder: it holds the lock, lists the files that are written, and
// moves an earlier run's files aside. It touches no file that Weft did not write.
#pragma once

#include <map>

#include "files/access.hpp"
#include "files/files.hpp"
#include "runs/folders/folder_lock.hpp"
#include "runs/folders/run_files.hpp"

namespace weft::io {

/// The temporary path of a file that is being written.
std::filesystem::path partial_path(const std::filesystem::path& folder, const std::string& name);

/// Whether the name is one that FolderOwner needs for itself, such as earlier-1.
bool is_reserved_in_folder(const std::string& name);

class FolderOwner {
 public:
  /// Makes the folder and locks it, or throws InputError.
  FolderOwner(const Registry& registry, const OperationInfo& operation, const Settings& settings,
              int ranks);

  /// Whether --resume was given, and there is a checkpoint.
  [[nodiscard]] bool resumes() const { return resumes_; }

  /// Whether an earlier run's files have yet to be moved aside.
  [[nodiscard]] bool has_earlier_run() const { return has_earlier_run_; }

  /// The listed files that are no longer there.
  [[nodiscard]] std::vector<std::string> missing_files() const;

  /// Throws InputError if the run, from that frame on, would replace a file that it may not.
  void require_free(Index first_frame) const;

  /// Before the first write: removes what a killed run has left half written.
  void remove_partial_files();

  /// Gives a partial file the mode and the group of the file whose name it will take.
  void pass_access_on(const std::string& name) const;

  /// Adds names to the list, before files are renamed to them. Throws Error if a file that is not
  /// the run's has one of them.
  void list(const std::vector<std::string>& names);

  /// Rewrites the whole list, sorted.
  void save_list();

  /// Moves the earlier run's files, or after --overwrite discards those that are recognised by
  /// their content. Returns a note on what was moved.
  std::string clear_earlier_run();

 private:
  [[nodiscard]] bool owns(const std::string& name) const;
  [[nodiscard]] bool may_discard(const std::string& name) const;
  void require_movable() const;
  [[nodiscard]] std::string conflict_message(const std::string& name) const;
  [[nodiscard]] std::filesystem::path move_aside(const std::vector<std::string>& names) const;

  const OperationInfo& operation_;
  const Settings& settings_;
  std::filesystem::path path_;
  formats::OutputFile write_check_;
  FolderLock lock_;
  std::set<std::string> listed_;
  std::set<std::string> recognised_;  // Filled only for --resume and --overwrite.
  std::map<std::string, formats::Access> earlier_access_;
  bool resumes_, overwrites_;
  bool has_earlier_run_ = false, is_list_saved_ = false;
};

}  // namespace weft::io
