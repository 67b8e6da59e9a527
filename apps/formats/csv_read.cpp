// Finds the signals among a table's titles, names and labels.
#include <weft/options.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/csv.hpp"
#include "formats/csv_table.hpp"
#include "formats/text.hpp"

namespace weft::formats {
namespace {

/// Text with neither a byte-order mark nor valid UTF-8 is taken to come from Excel on Windows.
std::string decode_text(std::string_view content) {
  const bool is_utf16 = content.starts_with("\xFF\xFE") || content.starts_with("\xFE\xFF");
  auto text = to_utf8(content, is_utf16 ? "UTF-16" : "UTF-8");
  if (!text && !is_utf16) text = to_utf8(content, "WINDOWS-1252");
  if (!text || text->find('\0') != std::string::npos) {
    throw Error("it is not text in a known encoding; save it as CSV in UTF-8");
  }
  if (text->starts_with(utf8_bom)) text->erase(0, utf8_bom.size());
  return std::move(*text);
}

bool is_named_like_time(std::string_view name) {
  constexpr auto words = std::to_array<std::string_view>(
      {"t", "time", "times", "timestamp", "date", "datetime", "elapsed", "sec", "secs", "seconds",
       "ms", "index", "idx", "sample", "samples", "frame", "year"});
  const std::string lower = lower_case(name);
  const std::size_t start = std::min(lower.find_first_not_of("#'\" "), lower.size());
  const std::size_t end = std::min(lower.find_first_of(" _([/'\"", start), lower.size());
  // "T (K)" is a temperature, and "Sample 1" a specimen.
  if (name.substr(start, end - start) == "T") return false;
  if (lower.find_first_of("0123456789", end) != std::string::npos) return false;
  return std::ranges::count(words, lower.substr(start, end - start)) > 0;
}

bool is_named_like_total(std::string_view cell) {
  constexpr auto words = std::to_array<std::string_view>(
      {"total", "totals", "total:", "grand total", "sum", "mean", "average"});
  return std::ranges::count(words, lower_case(unquote(cell))) > 0;
}

/// Such as #DIV/0! and #NAME?.
bool is_formula_error(std::string_view cell) {
  return cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?'));
}

/// As two dates are: both have digits, and differ in nothing else.
bool are_spelled_alike(std::string_view a, std::string_view b) {
  const auto blurred = [](char letter) { return letter >= '0' && letter <= '9' ? '0' : letter; };
  return std::ranges::count(a, '0', blurred) > 0 && std::ranges::equal(a, b, {}, blurred, blurred);
}

/// A table, and where its numbers are.
class Sheet {
 public:
  Sheet(std::string_view text, char separator) : table_(text, separator), separator_(separator) {
    if (const Index last = table_.rows() - 1; last > 1 &&
                                              is_named_like_total(table_.cell(last, 0)) &&
                                              !is_named_like_total(table_.cell(last - 1, 0))) {
      total_line_ = table_.line(last);
      table_.drop_last_row();
    }
    choose_decimal_mark();
    drop_footnotes();
    while (first_ < table_.rows() && !has_number(first_)) ++first_;
    classify_columns();
    find_header();
  }

  /// Whether the two columns could as well be one with decimal commas.
  [[nodiscard]] bool may_be_one_column() const {
    if (separator_ != ',' || width() != 2 || (header_ && table_.width(*header_) > 1)) return false;
    for (Index row = first_; row < table_.rows(); ++row) {
      const auto cells = table_.cells(row);
      if (cells.size() > 1 && !parse_number({cells[0].begin(), cells[1].end()}, ',')) return false;
    }
    return true;
  }

  /// Two columns would have two names, two cells in each row, and no number such as 05.
  [[nodiscard]] bool must_be_one_column() const {
    bool must = header_.has_value();
    for (Index row = first_; row < table_.rows(); ++row) {
      const std::string_view second = table_.cell(row, 1);
      must |= second.empty() || (second.size() > 1 && second[0] == '0');
    }
    return must;
  }

  /// For a text that ends within a cell. No program leaves out both a row's end and its last cells.
  void require_whole_last_row() const {
    const Index last = table_.rows() - 1;
    if (total_line_ > 0 || note_line_ > 0 || rows() < 2 ||
        table_.width(last) >= table_.width(last - 1))
      return;
    throw Error(concat("it is truncated: line ", table_.line(last), " has ", table_.width(last),
                       " of ", width(), " cells, and no end; copy it again, or remove that line"));
  }

  /// `kept` goes into the attribute, with what the table adds to it.
  [[nodiscard]] OwnedData read(const Request& request, Options kept) const {
    std::vector<Index> labels = label_columns();
    const std::vector<Index> signals = signal_columns(request.columns, labels);
    std::erase_if(labels, [&](Index label) { return std::ranges::count(signals, label) > 0; });
    OwnedData result = read_numbers(signals);
    tell(request, signals, labels);

    kept.emplace_back("separator", std::string{separator_});
    kept.emplace_back("decimal-mark", std::string{decimal_mark_});
    Value::List names;
    for (const Index column : signals) names.emplace_back(name(column));
    if (header_ && rows() > 1) kept.emplace_back("names", names);
    Value::List columns;
    for (const Index column : labels) columns.emplace_back(describe_label(column));
    if (rows() > 1) kept.emplace_back("labels", std::move(columns));
    result.attributes.emplace_back("csv", std::move(kept));
    return result;
  }

 private:
  enum class Column : std::uint8_t { empty, numbers, text };

  [[nodiscard]] Index rows() const { return table_.rows() - first_; }
  [[nodiscard]] Index width() const { return std::ssize(columns_); }

  [[nodiscard]] std::optional<double> number(Index row, Index column) const {
    return parse_number(table_.cell(row, column), decimal_mark_);
  }

  [[nodiscard]] std::string name(Index column) const {
    return header_ ? unquote(table_.cell(*header_, column)) : "";
  }

  [[nodiscard]] std::string title(Index column) const {
    return concat(column + 1, name(column).empty() ? "" : concat(' ', excerpt(name(column))));
  }

  [[nodiscard]] bool has_number(Index row) const {
    return std::ranges::any_of(table_.cells(row), [&](std::string_view cell) {
      return !unquote(cell).empty() && parse_number(cell, decimal_mark_);
    });
  }

  [[nodiscard]] bool has_text_among_numbers(Index row) const {
    for (Index column = 0; column < std::min(width(), table_.width(row)); ++column) {
      if (columns_[column] == Column::numbers && !number(row, column)) return true;
    }
    return false;
  }

  /// A first sample that is missing or spoilt must not pass for a header.
  [[nodiscard]] bool is_spoilt_sample(Index row) const {
    for (Index column = 0; column < std::min(width(), table_.width(row)); ++column) {
      const std::string_view cell = table_.cell(row, column);
      if (is_formula_error(cell)) return true;
      if (columns_[column] == Column::text && are_spelled_alike(cell, table_.cell(row + 1, column)))
        return true;
    }
    return false;
  }

  /// By the cells that are numbers with one mark only. 1,234 is one with either.
  void choose_decimal_mark() {
    constexpr Index enough = 100;
    Index lead_of_comma = 0;
    for (Index row = 0; row < table_.rows() && std::abs(lead_of_comma) < enough; ++row) {
      for (const std::string_view cell : table_.cells(row)) {
        if (cell.find_first_of(".,") == std::string_view::npos) continue;
        const bool with_comma = parse_number(cell, ',').has_value();
        const bool with_point = parse_number(cell, '.').has_value();
        if (with_comma != with_point) lead_of_comma += with_comma ? 1 : -1;
        if (with_comma && with_point && (separator_ == ';' || cell.find(',') < cell.size())) {
          doubtful_ = cell;
        }
      }
    }
    if (lead_of_comma != 0) doubtful_ = {};
    const bool is_likely = separator_ != ',' && doubtful_.find(',') < doubtful_.size();
    decimal_mark_ = lead_of_comma > 0 || is_likely ? ',' : '.';
  }

  /// Lone cells of text, where the rows above start with a number and have more.
  void drop_footnotes() {
    const auto is_note = [&](Index row) {
      return !number(row, 0) && !is_formula_error(table_.cell(row, 0)) &&
             std::ranges::all_of(table_.cells(row).subspan(1), &std::string_view::empty);
    };
    Index last = table_.rows() - 1;
    while (last > 0 && is_note(last)) --last;
    if (last < 0 || last + 1 == table_.rows() || table_.width(last) < 2 || !number(last, 0)) return;
    note_line_ = table_.line(last + 1);
    while (table_.rows() > last + 1) table_.drop_last_row();
  }

  /// By most of their cells, so that one bad cell is an error and does not make a column text.
  void classify_columns() {
    std::vector<std::array<Index, 2>> counts;  // Of text, and of numbers.
    Index cells = 0;
    for (Index row = first_; row < table_.rows(); ++row) {
      counts.resize(std::max(std::ssize(counts), table_.width(row)));
      cells += table_.width(row);
      for (Index column = 0; column < table_.width(row); ++column) {
        const std::string_view cell = table_.cell(row, column);
        if (!cell.empty() && cell != "\"\"") ++counts[column][number(row, column) ? 1 : 0];
      }
    }
    // A small file must not make a huge array of NaNs.
    if (rows() * std::ssize(counts) > 100 * cells)
      throw Error("its rows differ too much in length");
    for (const auto [text, numbers] : counts) {
      const Column filled = numbers >= text ? Column::numbers : Column::text;
      columns_.push_back(text + numbers > 0 ? filled : Column::empty);
    }
    if (std::ranges::count(columns_, Column::numbers) == 0) {
      throw Error("it has no column of numbers, set apart by commas, semicolons or tabs");
    }
  }

  void find_header() {
    // Titles may hold numbers, as "Rate,360" does, and so may a header, as "time,1,2" does.
    Index clean = first_;
    while (clean < table_.rows() && (has_text_among_numbers(clean) || !has_number(clean))) ++clean;
    const bool follows_names = first_ > 0 && table_.width(first_ - 1) >= width();
    if (clean > first_ && clean < table_.rows() &&
        (!has_number(clean - 1) || (!follows_names && !number(clean - 1, 0)))) {
      first_ = clean;
    }
    // pandas numbers the columns that have no names, and leaves its index without one.
    bool is_numbered = first_ == 0 && rows() > 1 && table_.cell(0, 0).empty();
    for (Index column = 1; column < width(); ++column)
      is_numbered &= number(0, column) == column - 1;
    if (is_numbered) ++first_;
    while (first_ > 0 && table_.cell(first_ - 1, 0) == "\"\"" && width() == 1) --first_;
    while (first_ > 0 && is_spoilt_sample(first_ - 1)) --first_;
    if (first_ == 0) return;

    header_ = first_ - 1;
    const bool has_units_row = first_ > 1 && width() > 1 && table_.width(first_ - 2) == width() &&
                               is_named_like_time(table_.cell(first_ - 2, 0)) &&
                               !is_named_like_time(name(0));
    if (has_units_row) header_ = first_ - 2;
  }

  /// Within a fifth of a step, since times are often rounded.
  [[nodiscard]] bool rises_evenly(Index column) const {
    const auto at = [&](Index row) { return number(first_ + row, column).value_or(NAN); };
    const double step = (at(rows() - 1) - at(0)) / static_cast<double>(rows() - 1);
    bool rises = rows() >= 3 && step > 0;
    for (Index row = 1; rises && row < rows(); ++row) {
      rises = std::abs(at(row) - at(0) - step * static_cast<double>(row)) <= step / 5;
    }
    return rises;
  }

  [[nodiscard]] std::vector<Index> label_columns() const {
    std::vector<Index> labels;
    Index signals = std::ranges::count(columns_, Column::numbers);
    bool is_leading = rows() > 1;
    for (Index column = 0; column < width(); ++column) {
      if (columns_[column] == Column::numbers) {
        const bool is_named = is_named_like_time(name(column));
        is_leading = is_leading && (is_named || (labels.empty() && rises_evenly(column)));
        if ((is_leading || (is_named && rises_evenly(column))) && signals-- > 1)
          labels.push_back(column);
      } else if (columns_[column] == Column::text) {
        labels.push_back(column);
      }
    }
    return labels;
  }

  /// A name wins over a number that is spelled the same.
  [[nodiscard]] Index find_column(const std::string& wanted) const {
    std::vector<std::string> names;
    for (Index column = 0; header_ && column < width(); ++column) names.push_back(name(column));
    auto found = std::ranges::find(names, wanted);
    if (found == names.end()) found = std::ranges::find(names, lower_case(wanted), lower_case);
    if (found != names.end()) return found - names.begin();
    for (Index column = 0; column < width(); ++column) {
      if (wanted == std::to_string(column + 1)) return column;
    }
    throw Error(concat("it has no column ", excerpt(wanted), " among its ", width(),
                       ", which count from 1", did_you_mean(wanted, names)));
  }

  [[nodiscard]] std::vector<Index> signal_columns(const std::vector<std::string>& wanted,
                                                  const std::vector<Index>& labels) const {
    std::vector<Index> signals(wanted.size());
    std::ranges::transform(wanted, signals.begin(), [&](auto& one) { return find_column(one); });
    for (Index column = 0; wanted.empty() && column < width(); ++column) {
      // In a single row, an empty cell is a missing sample.
      const bool is_unused = columns_[column] == Column::empty && rows() > 1;
      if (!is_unused && !std::ranges::binary_search(labels, column)) signals.push_back(column);
    }
    return signals;
  }

  [[nodiscard]] OwnedData read_numbers(const std::vector<Index>& signals) const {
    OwnedData result;
    std::vector<Index> shape{rows() * std::ssize(signals)};
    if (rows() > 1 && signals.size() > 1) {
      shape = {rows(), std::ssize(signals)};
      result.attributes.emplace_back("channel-axis", 1);
    }
    result.tensor = result.allocate(dtype_of<double>(), shape);
    auto* to = result.tensor.data<double>();
    const Index named = header_ ? table_.width(*header_) : 0;
    for (Index row = first_; row < table_.rows(); ++row) {
      if (named > 1 && table_.width(row) > named) {
        throw Error(concat("line ", table_.line(row), " has ", table_.width(row),
                           " cells, and the header on line ", table_.line(header_.value_or(0)),
                           " has ", named, "; mend one of them"));
      }
      for (const Index column : signals) {
        const auto value = number(row, column);
        if (!value) {
          throw Error(concat("line ", table_.line(row), ", column ", title(column), ": ",
                             excerpt(unquote(table_.cell(row, column))),
                             " is not a number; mend it, or pick other --columns"));
        }
        *to++ = *value;
      }
    }
    return result;
  }

  [[nodiscard]] Options describe_label(Index column) const {
    std::string cells;
    for (Index row = first_; row < table_.rows(); ++row) {
      std::string cell = unquote(table_.cell(row, column));
      std::ranges::replace(cell, cell_end, ' ');
      cells.append(cell) += cell_end;
    }
    return {{"column", column}, {"name", name(column)}, {"cells", std::move(cells)}};
  }

  /// Of each guess that could be wrong.
  void tell(const Request& request, const std::vector<Index>& signals,
            const std::vector<Index>& labels) const {
    Index empty = 0;
    bool is_all_spaced = width() == 1;
    for (Index row = first_; row < table_.rows(); ++row) {
      for (const Index column : signals) empty += unquote(table_.cell(row, column)).empty() ? 1 : 0;
      is_all_spaced &= table_.cell(row, 0).find(' ') != std::string_view::npos;
    }
    if (empty > 0) request.warn(concat("has empty cells, which are read as NaN: ", empty));
    if (is_all_spaced) {
      request.warn("is read as one column; if its blanks set columns apart, use commas instead");
    }
    if (total_line_ > 0)
      request.warn(concat("has a total on line ", total_line_, ", which is left out"));
    if (note_line_ > 0)
      request.warn(
          concat("has text below its numbers from line ", note_line_, ", which is left out"));
    if (!doubtful_.empty()) {
      request.warn(concat("has ", excerpt(unquote(doubtful_)), ", which is read as ",
                          parse_number(doubtful_, decimal_mark_).value_or(NAN),
                          "; if that is wrong, save it with plain numbers"));
    }
    if (first_ > 1) request.note(concat("has its first samples on line ", table_.line(first_)));
    if (const Index gaps = table_.line(table_.rows() - 1) - table_.line(first_) + 1 - rows();
        gaps > 0 && labels.empty()) {
      request.note(concat("has empty lines among its samples, which are skipped: ", gaps));
    }
    std::vector<std::string> titles(labels.size());
    std::ranges::transform(labels, titles.begin(), [&](Index column) { return title(column); });
    if (!labels.empty() && request.columns.empty()) {
      request.note(concat("has times or labels, not a signal, in column ", join(titles),
                          "; --columns picks the signals"));
    }
  }

  CsvTable table_;
  char separator_;
  char decimal_mark_ = '.';
  std::string_view doubtful_;  // A number whose mark could be either.
  Index first_ = 0;            // The first row of samples.
  Index total_line_ = 0, note_line_ = 0;
  std::optional<Index> header_;
  std::vector<Column> columns_;
};

}  // namespace

OwnedData decode_csv(std::string_view content, const Request& request) {
  require_memory(8 * std::ssize(content));  // The text, its cells and their values, roughly.
  const std::string decoded = decode_text(content);
  std::string_view text = decoded;
  const Options kept{{"bom", text != content}, {"crlf", text.find("\r\n") < text.size()}};

  const std::size_t line_end = std::min(text.find_first_of("\r\n"), text.size());
  if (const std::string line = lower_case(unquote(text.substr(0, line_end)));
      line.starts_with("sep=") && line.size() > 4) {
    return Sheet(text.substr(line_end), line[4]).read(request, kept);
  }
  const auto separator = guess_separator(text);
  if (const auto tabbed = separator ? std::nullopt : blanks_to_tabs(text)) {
    return Sheet(*tabbed, '\t').read(request, kept);
  }
  const Sheet sheet(text, separator.value_or(','));
  if (sheet.may_be_one_column()) {
    if (sheet.must_be_one_column()) return Sheet(text, ';').read(request, kept);
    request.warn("is read as two columns; if its commas are decimal, add a first line sep=;");
  }
  if (text.find_last_of("\r\n\t;|,\" ") != text.size() - 1) sheet.require_whole_last_row();
  return sheet.read(request, kept);
}

}  // namespace weft::formats
