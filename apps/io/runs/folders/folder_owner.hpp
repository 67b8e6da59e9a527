// Rank 0's charge of a run's folder: it is the only writer, it lists what it writes, and it moves
// an earlier run's files out of the way. It touches no file that Weft did not write.
#pragma once

#include <map>

#include "files/access.hpp"
#include "files/files.hpp"
#include "runs/folders/folder_lock.hpp"
#include "runs/folders/run_files.hpp"

namespace weft::cli {

/// Where a file is written before it gets its name.
std::filesystem::path partial_path(const std::filesystem::path& folder, const std::string& name);

/// Whether FolderOwner uses that name for itself, as it does earlier-1.
bool is_reserved_in_folder(const std::string& name);

class FolderOwner {
 public:
  /// Makes the folder and locks it, or throws InputError.
  FolderOwner(const Registry& registry, const OperationInfo& operation, const Settings& settings,
              int ranks);

  /// Whether --resume was given, and there is a checkpoint.
  [[nodiscard]] bool resumes() const { return resumes_; }

  /// Whether an earlier run's files have yet to make way.
  [[nodiscard]] bool has_earlier_run() const { return has_earlier_run_; }

  /// The listed files that are no longer there.
  [[nodiscard]] std::vector<std::string> missing_files() const;

  /// Throws InputError if the run, from that frame on, would replace a file that it may not.
  void require_free(Index first_frame) const;

  /// Before the first write: removes what a killed run has left half written.
  void remove_partial_files();

  /// Gives a partial file the mode and the group of the file whose name it will take.
  void pass_access_on(const std::string& name) const;

  /// Before files get these names. Throws Error if another's file has one.
  void list(const std::vector<std::string>& names);

  /// Writes the list afresh, in order.
  void save_list();

  /// Moves the earlier run's files, or after --overwrite discards those that are recognised by
  /// their content. Returns a note on what was moved.
  std::string clear_earlier_run();

 private:
  [[nodiscard]] bool owns(const std::string& name) const;
  [[nodiscard]] bool may_discard(const std::string& name) const;
  void require_movable() const;
  [[nodiscard]] std::string in_the_way(const std::string& name) const;
  [[nodiscard]] std::filesystem::path move_aside(const std::vector<std::string>& names) const;

  const OperationInfo& operation_;
  const Settings& settings_;
  std::filesystem::path path_;
  formats::OutputFile proof_;
  FolderLock lock_;
  std::set<std::string> listed_;
  std::set<std::string> recognised_;  // Only after --resume or --overwrite.
  std::map<std::string, formats::Access> earlier_access_;
  bool resumes_, overwrites_;
  bool has_earlier_run_ = false, is_list_saved_ = false;
};

}  // namespace weft::cli
