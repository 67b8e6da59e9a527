#include "runs/folders/frame_table.hpp"

#include <charconv>
#include <cmath>
#include <sstream>

#include "formats/csv/csv.hpp"

namespace weft::io {
namespace {

std::vector<std::string> cells_in(const std::string& line) {
  std::vector<std::string> cells(1);
  bool is_quoted = false;
  for (const char letter : line) {
    if (letter == '"') is_quoted = !is_quoted;
    if (letter == ',' && !is_quoted) {
      cells.emplace_back();
    } else if (letter != '\r') {
      cells.back() += letter;
    }
  }
  return cells;
}

double number_in_cell(const std::vector<std::string>& cells, std::size_t column) {
  double number = NAN;
  if (column < cells.size())
    std::from_chars(cells[column].data(), cells[column].data() + cells[column].size(), number);
  return number;
}

std::string cell_for(const std::string& text) {
  std::string cell = formats::csv_line({text});
  cell.pop_back();
  return cell;
}

}  // namespace

void FrameTable::read(const std::string& text, Index last_frame) {
  std::istringstream lines(text);
  std::string line;
  if (std::getline(lines, line)) columns_ = cells_in(line);
  while (std::getline(lines, line)) {
    Cells cells = cells_in(line);
    Index frame = -1;
    std::from_chars(line.data(), line.data() + line.size(), frame);
    const bool is_cut_short = lines.eof() && cells.size() < columns_.size();
    if (frame >= 0 && frame <= last_frame && !is_cut_short) rows_[frame] = std::move(cells);
  }
}

void FrameTable::cut_after(Index last_frame) {
  rows_.erase(rows_.upper_bound(last_frame), rows_.end());
  file_size_.reset();
}

void FrameTable::set_row(Index frame, const std::vector<Metric>& metrics) {
  if (!rows_.empty() && frame <= rows_.rbegin()->first) file_size_.reset();
  Cells row{std::to_string(frame)};
  for (std::size_t column = 0; const Metric& metric : metrics) {
    const std::string name = cell_for(metric.name);
    if (++column >= columns_.size() || columns_[column] != name)
      column = std::find(columns_.begin() + 1, columns_.end(), name) - columns_.begin();
    if (column == columns_.size()) {
      columns_.push_back(name);
      file_size_.reset();
    }
    row.resize(columns_.size());
    row[column] = formats::csv_number(metric.value);
  }
  new_lines_ += line_of(row);
  rows_[frame] = std::move(row);
}

std::vector<Metric> FrameTable::row(Index frame) const {
  std::vector<Metric> metrics;
  const auto found = rows_.find(frame);
  for (std::size_t column = 1; found != rows_.end() && column < columns_.size(); ++column) {
    std::string name = columns_[column];
    std::erase(name, '"');
    metrics.push_back({name, number_in_cell(found->second, column)});
  }
  return metrics;
}

double FrameTable::sum(const std::string& metric) const {
  const std::size_t column =
      std::find(columns_.begin() + 1, columns_.end(), cell_for(metric)) - columns_.begin();
  double total = 0;
  for (const auto& [frame, cells] : rows_) {
    if (const double number = number_in_cell(cells, column); !std::isnan(number)) total += number;
  }
  return total;
}

std::string FrameTable::line_of(Cells cells) const {
  cells.resize(std::max(cells.size(), columns_.size()));
  return join(cells, ",") + '\n';
}

SharedFile FrameTable::file(const std::filesystem::path& folder, const Communicator& ranks,
                            bool is_synced) {
  SharedFile file{name_};
  if (ranks.rank() > 0) return file;
  std::string text = std::exchange(new_lines_, "");
  std::error_code ignored;
  file.is_appended =
      file_size_ &&
      std::cmp_equal(std::filesystem::file_size(folder / name_, ignored), *file_size_);
  if (file.is_appended) {
    file.size = file_size_.value_or(0);
    file.is_synced = is_synced;
  } else {
    text = line_of(columns_);
    for (const auto& [frame, cells] : rows_) text += line_of(cells);
  }
  file.append(ranks, std::move(text));
  file_size_ = file.size;
  return file;
}

}  // namespace weft::io
