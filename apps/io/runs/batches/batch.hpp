// A batch runs the same steps on many files. One input is a pattern or a list, and each output has
// {name} or {dir} in its path.
#pragma once

#include "runs/batches/patterns.hpp"
#include "runs/pipelines/steps.hpp"

namespace weft::io {

/// Whether it has {name} or {dir}.
bool has_placeholders(const std::string& path);

/// The folder that all files of such a path share, and the rest. Without a placeholder, the rest is
/// the file's name.
std::pair<std::filesystem::path, std::filesystem::path> split_at_placeholders(
    const std::string& path);

class Batch {
 public:
  /// Returns nothing if the steps are not a batch. If a path has a placeholder and no input is a
  /// pattern, it is a batch of one file. Throws InputError if two files would have one output.
  static std::optional<Batch> find(const std::vector<Step>& steps, const RunControls& controls);

  /// Whether find() would give one. It looks for no files.
  static bool is_in(const std::vector<Step>& steps, const RunControls& controls);

  [[nodiscard]] Index size() const { return std::ssize(files_); }
  [[nodiscard]] const std::string& file(Index i) const { return files_[i].path; }
  /// The option that each file is given for, as KEY or STEP.KEY.
  [[nodiscard]] std::string option() const;
  /// Whether one file stands in a pattern's place.
  [[nodiscard]] bool is_one_file() const { return is_one_file_; }
  /// A digest of {dir} and {name} for all files.
  [[nodiscard]] std::string digest() const;

  [[nodiscard]] std::vector<Step> steps_for(Index i) const;

  /// The steps with only those inputs that all files share.
  [[nodiscard]] std::vector<Step> shared_steps() const;

  /// Stores which input the pattern or the list was, and where its {dir} starts. A file that later
  /// stands in its place then gets the same output.
  void remember_pattern() const;

 private:
  /// An input or an output of one of the steps.
  struct Slot {
    std::size_t step = 0;
    std::string key{};
  };
  /// A path with placeholders.
  struct Template {
    Slot slot;
    std::string path;
    bool is_output;
  };

  explicit Batch(std::vector<Step> steps);
  [[nodiscard]] std::optional<Slot> find_pattern();
  [[nodiscard]] std::optional<Slot> find_replaced_pattern();
  [[nodiscard]] std::optional<Slot> recall_pattern(const std::vector<Slot>& slots);
  [[nodiscard]] std::vector<Slot> plain_inputs() const;
  [[nodiscard]] Slot find_slot_for_list();
  [[nodiscard]] Slot find_slot_for_file();
  [[nodiscard]] std::optional<std::filesystem::path> output_folder() const;
  void leave_out_own_outputs();
  void require_distinct_outputs() const;

  std::vector<Step> steps_;
  std::vector<Template> templates_;  // The outputs come first.
  Slot slot_;                        // The input that each file is.
  std::optional<std::filesystem::path> root_;
  bool is_one_file_ = false;
  std::vector<BatchFile> files_;
};

}  // namespace weft::io
