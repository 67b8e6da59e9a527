// Checks that no two of a run's paths collide, however they are spelled or linked.
#pragma once

#include <map>
#include <set>

#include "runs/pipelines/steps.hpp"

namespace weft::io {

/// A step may replace its own input, and a later step may read what an earlier one writes. Every
/// other use of one file for two purposes is refused.
class PathUses {
 public:
  /// Starts with the configs and the plugins that `whole` names, the list of inputs and the report.
  PathUses(const Registry& registry, const Settings& whole, const RunControls& controls = {});

  /// Adds a file that no output may replace. `purpose` is a phrase such as "the config".
  void add_input(const std::filesystem::path& path, const std::string& purpose);

  /// Adds a file that nothing else may read or write.
  void add_output(const std::filesystem::path& path, const std::string& purpose);

  /// Adds the steps' files. For a batch, call it once for each file.
  void add_steps(const std::vector<Step>& steps);

  /// These two throw InputError.
  void require_no_collision() const;
  void require_inputs_to_exist() const;  ///< An earlier step may write them.

  /// Calls `visit` with the real path of each file or folder that a step uses.
  void for_each_place(
      const std::function<void(const std::string& real, bool is_written)>& visit) const;

 private:
  struct Use {
    std::string path, purpose;
    Index pass = -1;  // Which call of add_steps() added it, or -1.
    Index step = 0;
  };

  /// What a step that bakes does with its folder.
  struct FolderUse {
    Index pass, step;
    Step baker;
    std::set<std::string> earlier_files;
  };

  struct Place {
    std::optional<Use> writer;
    std::vector<Use> readers;
    std::vector<FolderUse> bakes;
  };

  Place& place_of(const Use& use);
  void add_writer(const Use& use);
  void add_folder(const Use& use, const Step& step);
  void check_within_folders(const std::filesystem::path& real, const Use& use, bool writes) const;
  [[noreturn]] static void refuse(const Use& first, const Use& second);

  const Registry& registry_;
  std::map<std::string, Place> places_;  // The keys are real paths.
  Index passes_ = 0;
};

}  // namespace weft::io
