// What a sweep has measured, as a table, a CSV file and a chart.
#pragma once

#include <weft/operation.hpp>

#include <cmath>
#include <filesystem>

namespace weft::cli {

struct SweepResults {
  struct Row {
    std::vector<Value> values;                     ///< One for each key.
    double median = NAN, least = NAN, most = NAN;  ///< Seconds.
    double measure = NAN;
    std::vector<Metric> metrics{};
    std::string remark{};  ///< Why the row has no figures, if it has none.
  };

  std::string title;
  std::string measure;            ///< What the chart shows.
  std::vector<std::string> keys;  ///< The first is the chart's x.
  std::vector<Row> rows{};

  // These two give Markdown.
  [[nodiscard]] std::string table_header() const;
  [[nodiscard]] std::string table_row(const Row& row) const;

  [[nodiscard]] std::string csv() const;
  [[nodiscard]] std::string svg() const;

  /// Whether a sweep has made that CSV or SVG file.
  static bool is_own(const std::filesystem::path& file);
};

}  // namespace weft::cli
