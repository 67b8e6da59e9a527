// What a sweep has measured, as a table, a CSV file and a chart.
#pragma once

#include <weft/operation.hpp>

#include <cmath>
#include <filesystem>

namespace weft::cli {

struct SweepResults {
  struct Row {
    std::vector<Value> values;                     ///< Of the keys.
    double median = NAN, least = NAN, most = NAN;  ///< Seconds.
    double measure = NAN;
    std::vector<Metric> metrics{};
    std::string remark{};  ///< Why it has no figures.
  };

  std::string title;
  std::string measure;            ///< What the chart shows.
  std::vector<std::string> keys;  ///< The first is the chart's x.
  std::vector<Row> rows{};

  // In Markdown.
  [[nodiscard]] std::string table_header() const;
  [[nodiscard]] std::string table_row(const Row& row) const;

  [[nodiscard]] std::string csv() const;
  [[nodiscard]] std::string svg() const;

  /// Whether a sweep has made that CSV or SVG file.
  static bool is_own(const std::filesystem::path& file);
};

}  // namespace weft::cli
