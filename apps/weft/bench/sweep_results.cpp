#include "bench/sweep_results.hpp"

#include <weft/options.hpp>

#include <iomanip>
#include <map>

#include "common/synthetic_input.hpp"
#include "files/files.hpp"
#include "formats/csv/csv.hpp"
#include "formats/svg/chart.hpp"

namespace weft::cli {
namespace {

constexpr const char* chart_maker = "weft bench";

std::string three_figures(double value) {
  return std::abs(value) >= 1000 ? concat(std::llround(value))
                                 : concat(std::setprecision(3), value);
}

std::string markdown_row(std::vector<std::string> cells) {
  for (std::string& cell : cells)
    std::ranges::replace_if(cell, [](char letter) { return letter == '|' || letter == '\n'; }, ' ');
  return concat("| ", printable(join(cells, " | ")), " |\n");
}

std::vector<std::string> texts_of(const std::vector<Value>& values) {
  std::vector<std::string> texts(values.size());
  std::ranges::transform(values, texts.begin(), to_string);
  return texts;
}

std::string short_label(const Value& value) {
  const std::string text = to_string(value);
  const auto generated = SyntheticInput::parse(text);
  return generated ? generated->label : text;
}

std::optional<double> number_in(const Value& value) {
  if (const auto* integer = value.get_if<Index>()) return static_cast<double>(*integer);
  if (const auto* real = value.get_if<double>()) return *real;
  return std::nullopt;
}

bool spans_decades(const std::vector<double>& values) {
  return !values.empty() && std::ranges::min(values) > 0 &&
         std::ranges::max(values) > 12 * std::ranges::min(values);
}

}  // namespace

std::string SweepResults::table_header() const {
  std::vector<std::string> cells = keys;
  cells.insert(cells.end(), {"median, s", "spread"});
  if (measure != "seconds") cells.push_back(measure);
  return markdown_row(cells) + markdown_row(std::vector<std::string>(cells.size(), "---"));
}

std::string SweepResults::table_row(const Row& row) const {
  std::vector<std::string> cells = texts_of(row.values);
  const bool has_run = row.remark.empty();
  cells.push_back(has_run ? three_figures(row.median) : row.remark);
  cells.push_back(has_run ? concat(std::lround(100 * (row.most - row.least) / row.median), '%')
                          : "");
  if (measure != "seconds") cells.push_back(has_run ? three_figures(row.measure) : "");
  return markdown_row(cells);
}

std::string SweepResults::csv() const {
  std::vector<std::string> metrics;
  for (const Row& row : rows) {
    for (const Metric& metric : row.metrics) {
      if (std::ranges::count(metrics, metric.name) == 0) metrics.push_back(metric.name);
    }
  }
  std::vector<std::string> header = keys;
  header.insert(header.end(), {"median_seconds", "least_seconds", "most_seconds"});
  for (const std::string& name : metrics)
    header.push_back(std::ranges::count(header, name) > 0 ? "reported_" + name : name);
  header.emplace_back("remark");
  std::string text = formats::csv_line(header);
  for (const Row& row : rows) {
    std::vector<std::string> cells = texts_of(row.values);
    for (const double seconds : {row.median, row.least, row.most})
      cells.push_back(formats::csv_number(seconds));
    for (const std::string& name : metrics) {
      const auto found = std::ranges::find(row.metrics, name, &Metric::name);
      cells.push_back(found != row.metrics.end() ? formats::csv_number(found->value) : "");
    }
    cells.push_back(row.remark);
    text += formats::csv_line(cells);
  }
  return text;
}

// Numbers along x keep their distances, and anything else is evenly spaced.
std::string SweepResults::svg() const {
  formats::Chart chart{title, keys.empty() ? "" : keys[0], {}};
  chart.maker = chart_maker;
  std::vector<Value> xs;
  std::map<std::string, std::vector<const Row*>> rows_at;  // By x, as text.
  for (const Row& row : rows) {
    const Value x = keys.empty() ? Value("") : row.values[0];
    if (!rows_at.contains(to_string(x))) xs.push_back(x);
    rows_at[to_string(x)].push_back(&row);
  }
  const bool is_numeric = xs.size() > 1 && std::ranges::all_of(xs, [](const Value& x) {
                            return number_in(x).has_value();
                          });
  if (is_numeric) std::ranges::sort(xs, {}, number_in);
  for (const Value& x : xs) {
    chart.ticks.push_back(is_numeric ? number_in(x).value_or(0)
                                     : static_cast<double>(chart.ticks.size()));
    if (!is_numeric) chart.tick_labels.push_back(short_label(x));
  }
  std::vector<double> ys;
  std::map<std::string, std::size_t> series_named;
  for (std::size_t place = 0; place < xs.size(); ++place) {
    for (const Row* found : rows_at[to_string(xs[place])]) {
      const Row& row = *found;
      if (!std::isfinite(row.measure)) continue;
      std::vector<std::string> words;
      for (std::size_t k = 1; k < keys.size(); ++k)
        words.push_back(row.values[k].type() == ValueType::text
                            ? short_label(row.values[k])
                            : concat(keys[k], ' ', to_string(row.values[k])));
      const std::string name = words.empty() ? measure : join(words);
      const auto [named, is_new] = series_named.emplace(name, chart.series.size());
      if (is_new) chart.series.push_back({name});
      formats::Chart::Series& line = chart.series[named->second];
      line.xs.push_back(chart.ticks[place]);
      line.ys.push_back(ys.emplace_back(row.measure));
    }
  }
  for (formats::Chart::Series& line : chart.series) line.is_dotted = line.xs.size() == 1;
  chart.has_log_x = is_numeric && spans_decades(chart.ticks);
  chart.has_log_y = spans_decades(ys);
  return chart.svg();
}

bool SweepResults::is_own(const std::filesystem::path& file) {
  const std::string start = formats::read_start(file, 1 << 16);
  if (file.extension() == ".csv")
    return start.substr(0, start.find('\n')).find("median_seconds,least_seconds,most_seconds,") !=
           std::string::npos;
  // A chart that names no maker may be a training run's, so it needs the sweep's table beside it.
  const auto maker = formats::Chart::maker_of(start);
  return maker == chart_maker ||
         (maker && is_own(std::filesystem::path(file).replace_extension(".csv")));
}

}  // namespace weft::cli
