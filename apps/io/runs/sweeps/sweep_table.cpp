#include "runs/sweeps/sweep_table.hpp"

#include <weft/options.hpp>

#include "formats/csv/csv.hpp"

namespace weft::io {

void SweepTable::add_metric(Row& row, const std::string& step, const std::string& name,
                            double value) {
  const std::string column = step.empty() ? name : step + '.' + name;
  const std::size_t place = std::ranges::find(names_, column) - names_.begin();
  if (place == names_.size()) names_.push_back(column);
  row.metrics.emplace_back(place, value);
}

void SweepTable::add(Index combination, const std::vector<Report>& reports) {
  if (std::ranges::count(reports, Status::interrupted, &Report::status) > 0) return;
  Row* row = nullptr;
  for (const Report& report : reports) {
    if (row == nullptr || row->input != report.input)
      row = &rows_.emplace(combination, Row{report.input})->second;
    if (!report.error.empty()) {
      row->error = report.error;
      continue;
    }
    row->metrics.reserve(row->metrics.size() + report.metrics.size() + 1);
    for (const Metric& metric : report.metrics) {
      if (!metric.is_detail) add_metric(*row, report.step, metric.name, metric.value);
    }
    if (report.converged)
      add_metric(*row, report.step, "converged", report.converged == true ? 1 : 0);
  }
}

bool SweepTable::has_results(Index combination) const {
  const auto [first, end] = rows_.equal_range(combination);
  return std::any_of(first, end, [](const auto& item) { return item.second.error.empty(); });
}

bool SweepTable::has_any_results() const {
  return std::ranges::any_of(rows_, [](const auto& item) { return item.second.error.empty(); });
}

void SweepTable::write(const formats::Sink& sink) const {
  std::vector<std::string> header;
  for (const Axis& axis : sweep_.axes().all()) header.push_back(axis.key);
  const auto add_column = [&](const std::string& name) {
    header.push_back(std::ranges::count(header, name) > 0 ? "reported_" + name : name);
  };
  const bool has_inputs =
      std::ranges::any_of(rows_, [](const auto& item) { return !item.second.input.empty(); });
  if (has_inputs) add_column("file");
  const std::size_t first_metric = header.size();
  // For each name, its column plus one, or 0 if it has none yet.
  std::vector<std::size_t> columns(names_.size());
  for (const auto& [combination, row] : rows_) {
    for (const auto& [place, value] : row.metrics) {
      if (columns[place] > 0) continue;
      add_column(names_[place]);
      columns[place] = header.size();
    }
  }
  add_column("folder");
  add_column("remark");

  std::string text = formats::csv_line(header);
  for (const auto& [combination, row] : rows_) {
    std::vector<std::string> cells(header.size());
    for (std::size_t k = 0; const auto& [key, value] : sweep_.axes().values(combination))
      cells[k++] = to_string(value);
    if (has_inputs) cells[first_metric - 1] = row.input;
    for (const auto& [place, value] : row.metrics)
      cells[columns[place] - 1] = formats::csv_number(value);
    cells[cells.size() - 2] = sweep_.name(combination);
    if (!row.error.empty()) cells.back() = "failed: " + row.error;
    text += formats::csv_line(cells);
    if (text.size() > 1 << 16) sink(std::exchange(text, ""));
  }
  sink(text);
}

}  // namespace weft::io
