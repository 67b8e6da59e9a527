// A sweep of `weft run`: the task and the folder of each combination.
#pragma once

#include "runs/records/recorded_options.hpp"
#include "runs/sweeps/axes.hpp"

namespace weft::io {

class Sweep {
 public:
  /// Reads the first combination, and joins the other ranks if its backend has some.
  Sweep(const Registry& registry, const Request& request, Session& session);

  [[nodiscard]] const Axes& axes() const { return axes_; }
  [[nodiscard]] Index size() const { return axes_.combinations(); }
  /// The output, which holds the folders of all combinations.
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  /// The name of a combination's folder, such as "learning-rate=0.001,seed=2".
  [[nodiscard]] std::string name(Index combination) const;

  [[nodiscard]] const Task& first_task() const { return first_; }
  [[nodiscard]] Task task_for(Index combination) const;

  /// Visits the first task, and one task for each other swept value that has text, such as a path
  /// or the name of a backend.
  void for_each_distinct_task(const std::function<void(const Task&)>& visit) const;

  /// The options of the whole sweep, with its [sweep] table. `spelling_for` is given the folder of
  /// a combination.
  [[nodiscard]] Options recorded_options(
      const std::function<PathSpelling(const std::filesystem::path&)>& spelling_for) const;

 private:
  /// An axis of single values for one of an operation's own options, or for a part of one.
  struct PlainAxis {
    std::size_t step;
    const OptionInfo* option;
    std::string key;
  };

  [[nodiscard]] std::optional<std::vector<PlainAxis>> find_plain_axes() const;
  [[nodiscard]] Task derived_task(const std::vector<PlainAxis>& axes, Index combination) const;

  /// The combination that has the first value of every axis but one.
  [[nodiscard]] Index combination_with(std::size_t axis, std::size_t position) const;

  const Registry& registry_;
  Axes axes_;
  std::vector<std::vector<std::string>> labels_;  // For each axis and value, its part of a name.
  Task first_;
  std::filesystem::path folder_;
  std::optional<std::vector<PlainAxis>> plain_axes_;  // Unset unless all axes are plain.
};

}  // namespace weft::io
