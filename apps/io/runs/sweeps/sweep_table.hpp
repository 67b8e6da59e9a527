// A sweep's sweep.csv: a row of keys and metrics for each combination, or for each file of its
// batch.
#pragma once

#include <map>

#include "runs/sweeps/sweep.hpp"
#include "samples/array.hpp"

namespace weft::io {

class SweepTable {
 public:
  static constexpr const char* file_name = "sweep.csv";

  explicit SweepTable(const Sweep& sweep) : sweep_(sweep) {}

  /// A combination that was interrupted gets no row.
  void add(Index combination, const std::vector<Report>& reports);
  [[nodiscard]] bool has_results(Index combination) const;
  [[nodiscard]] bool has_any_results() const;

  /// It does not depend on the order in which the combinations were added.
  void write(const formats::Sink& sink) const;

 private:
  struct Row {
    std::string input;
    std::vector<std::pair<std::size_t, double>> metrics{};  // With the places of their names.
    std::string error{};
  };

  void add_metric(Row& row, const std::string& step, const std::string& name, double value);

  const Sweep& sweep_;
  std::vector<std::string> names_;
  std::multimap<Index, Row> rows_;
};

}  // namespace weft::io
