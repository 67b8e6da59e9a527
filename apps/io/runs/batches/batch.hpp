// A batch runs the same steps on many files. One input is a pattern, and each output has {name} in
// its path.
#pragma once

#include "runs/pipelines/steps.hpp"

namespace weft::io {

class Batch {
 public:
  /// Returns nothing if the steps are not a batch. Throws InputError if they have a pattern without
  /// {name}, or the reverse.
  static std::optional<Batch> find(const std::vector<Step>& steps);

  [[nodiscard]] Index size() const { return std::ssize(files_); }
  [[nodiscard]] const std::filesystem::path& file(Index i) const { return files_[i]; }

  /// The value of {name} for each file: its name without the folder and the extension.
  [[nodiscard]] Value::List names() const;

  [[nodiscard]] std::vector<Step> steps_for(Index i) const;

 private:
  Batch(const std::vector<Step>& steps, std::size_t step, std::string port);

  std::vector<Step> steps_;
  std::size_t step_;  // The step whose input is the pattern.
  std::string port_;
  std::vector<std::filesystem::path> files_;
};

}  // namespace weft::io
