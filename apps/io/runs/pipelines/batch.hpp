// Many files through the same steps: one input is a pattern, and each output has {name} in its
// path.
#pragma once

#include "runs/pipelines/steps.hpp"

namespace weft::cli {

class Batch {
 public:
  /// Nothing if the steps are no batch. Throws InputError if they are half of one.
  static std::optional<Batch> find(const std::vector<Step>& steps);

  [[nodiscard]] Index size() const { return std::ssize(files_); }
  [[nodiscard]] const std::filesystem::path& file(Index i) const { return files_[i]; }

  /// What stands for {name}: each file's, without its folder and its extension.
  [[nodiscard]] Value::List names() const;

  [[nodiscard]] std::vector<Step> steps_for(Index i) const;

 private:
  Batch(const std::vector<Step>& steps, std::size_t step, std::string port);

  std::vector<Step> steps_;
  std::size_t step_;  // That has the pattern.
  std::string port_;
  std::vector<std::filesystem::path> files_;
};

}  // namespace weft::cli
