// One measured piece of work. docs/gpu-trial.md describes its form in trial.json.
#pragma once

#include <weft/operation.hpp>

#include <limits>
#include <string>
#include <vector>

namespace weft::trial {

inline constexpr double unmeasured = std::numeric_limits<double>::quiet_NaN();

/// A child prints each of its results as one of these marks, and a JSON object on the same line.
inline constexpr std::string_view row_mark = "trial row: ";
inline constexpr std::string_view facts_mark = "trial facts: ";

/// A number that is held against a limit.
struct Bound {
  std::string kind;  ///< "tolerance", "budget" or "aim". Only a missed tolerance is a failure.
  std::string name;
  double value = unmeasured;
  double limit = 0;
  bool is_minimum = false;

  [[nodiscard]] bool is_met() const { return is_minimum ? value >= limit : value <= limit; }
};

struct Row {
  std::string name;
  double device_seconds = unmeasured;  ///< From events.
  double seconds = unmeasured;         ///< End to end, by the host's clock.
  double omp_seconds = unmeasured;
  double bytes = unmeasured;            ///< That the work must move in the device's memory.
  double bandwidth_share = unmeasured;  ///< The supervisor works it out.
  std::vector<Metric> counts{};         ///< Launches, kernels, waits and bytes transferred.
  std::vector<Metric> figures{};        ///< Any other numbers.
  std::vector<Bound> bounds{};
  std::vector<std::string> notes{};

  /// An earlier row of the same work. The supervisor takes `omp_seconds` and `bytes` from there,
  /// and adds the ratios of the times to the figures.
  std::string compared_with{};

  /// `count` is the name of one of the counts.
  Row& budget(const std::string& count, double most);
  Row& aim(const std::string& what, double value, double most);
  Row& aim_at_least(const std::string& what, double value, double least);
  Row& tolerance(const std::string& what, double value, double most);
};

/// `unmeasured` if there is no metric of that name.
double value_of(const std::vector<Metric>& metrics, const std::string& name);

/// An integer or a real, and `unmeasured` for anything else.
double number_in(const Options& table, const std::string& key);

Options to_table(const Row& row);
Row row_from(const Options& table);

}  // namespace weft::trial
