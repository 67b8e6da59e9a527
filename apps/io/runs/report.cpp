#include "runs/report.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "files/text.hpp"
#include "formats/json/json.hpp"

namespace weft::io {
namespace {

bool is_count(double value) { return value == std::trunc(value) && std::abs(value) < 0x1p53; }

/// Three significant figures. From 1000 on, it is the whole number with its thousands grouped.
std::string readable(double value) {
  if (std::isnan(value) || std::abs(value) < 999.5 || std::abs(value) >= 1e15)
    return concat(std::setprecision(3), value);
  std::string digits = concat(std::llround(std::abs(value)));
  for (Index at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return value < 0 ? '-' + digits : digits;
}

std::string readable_seconds(double seconds) {
  return seconds > 0 && seconds < 0.9995 ? readable(1e3 * seconds) + " ms"
                                         : readable(seconds) + " s";
}

std::string readable_bytes(double bytes) {
  if (bytes >= 0.9995e9) return readable(bytes / 1e9) + " GB";
  return bytes >= 0.9995e6 ? readable(bytes / 1e6) + " MB" : readable(bytes / 1e3) + " kB";
}

/// The first metric and the live ones, or the first three if none is live; and then the memory.
std::vector<Metric> headline_metrics(const std::vector<Metric>& metrics) {
  const std::size_t leading = std::ranges::any_of(metrics, &Metric::is_live) ? 1 : 3;
  std::vector<Metric> chosen;
  for (const Metric& metric : metrics) {
    if (std::isnan(metric.value) || metric.is_detail || metric.name == "memory") continue;
    const bool is_part_of_time = metric.name.ends_with("_seconds");
    if (metric.is_live || (chosen.size() < leading && !is_part_of_time)) chosen.push_back(metric);
  }
  const auto memory = std::ranges::find(metrics, "memory", &Metric::name);
  if (memory != metrics.end()) chosen.push_back(*memory);
  return chosen;
}

Options table_of(const Report& report) {
  if (!report.error.empty()) return {{"input", report.input}, {"error", report.error}};
  Options metrics;
  for (const Metric& metric : report.metrics) {
    const double value = metric.value;
    metrics.emplace_back(metric.name, is_count(value) ? Value(static_cast<Index>(value)) : value);
  }
  Options table{{"operation", report.operation}, {"backend", report.backend},
                {"threads", report.threads},     {"ranks", report.ranks},
                {"seconds", report.seconds},     {"metrics", metrics}};
  if (report.converged) table.emplace_back("converged", *report.converged);
  if (!report.fallbacks.empty())
    table.emplace_back("fallbacks", Value::List(report.fallbacks.begin(), report.fallbacks.end()));
  if (!report.step.empty()) table.emplace_back("step", report.step);
  if (!report.input.empty()) table.emplace_back("input", report.input);
  return table;
}

/// For the other ranks. Unlike JSON, this keeps NaN and text that is not UTF-8.
void serialise(const Report& report, std::ostream& out) {
  for (const std::string* text :
       {&report.operation, &report.backend, &report.step, &report.input, &report.error})
    out << std::quoted(*text) << ' ';
  out << report.threads << ' ' << report.ranks << ' ' << std::bit_cast<Index>(report.seconds) << ' '
      << report.converged.has_value() << ' ' << report.converged.value_or(false) << ' '
      << report.is_bad_input << ' ' << report.metrics.size();
  for (const Metric& metric : report.metrics) {
    out << std::quoted(metric.name) << std::bit_cast<Index>(metric.value) << ' ' << metric.adds_up
        << ' ' << metric.is_live << ' ' << metric.is_detail;
  }
  out << ' ' << report.fallbacks.size();
  for (const std::string& fallback : report.fallbacks) out << std::quoted(fallback);
}

Report deserialise(std::istream& in) {
  const auto next = [&] {
    Index number = 0;
    in >> number;
    return number;
  };
  Report report;
  for (std::string* text :
       {&report.operation, &report.backend, &report.step, &report.input, &report.error})
    in >> std::quoted(*text);
  in >> report.threads >> report.ranks;
  report.seconds = std::bit_cast<double>(next());
  const bool is_solver = next() != 0;
  if (const bool converged = next() != 0; is_solver) report.converged = converged;
  in >> report.is_bad_input;
  report.metrics.resize(next());
  for (Metric& metric : report.metrics) {
    in >> std::quoted(metric.name);
    metric.value = std::bit_cast<double>(next());
    in >> metric.adds_up >> metric.is_live >> metric.is_detail;
  }
  report.fallbacks.resize(next());
  for (std::string& fallback : report.fallbacks) in >> std::quoted(fallback);
  return report;
}

}  // namespace

double Report::metric(const std::string& name) const {
  return Progress{.metrics = metrics}.metric(name);
}

void set_device_usage(Report& report, const Operation& operation) {
  const DeviceUsage usage = operation.device_usage();
  std::erase_if(report.metrics, [](const Metric& metric) { return metric.is_detail; });
  for (const Metric& metric : usage.metrics) {
    if (std::ranges::count(report.metrics, metric.name, &Metric::name) == 0)
      report.metrics.push_back(metric);
  }
  report.fallbacks = usage.fallbacks;
}

// A metric has no declared unit, so its name gives one.
std::string describe_metric(const Metric& metric) {
  std::string name = metric.name;
  std::ranges::replace(name, '_', ' ');
  if (name == "memory") return concat(name, ' ', readable_bytes(metric.value));
  if (name == "time") return concat(name, ' ', readable(metric.value), " s");
  return concat(name, ' ', readable(metric.value));
}

std::string summary(const Report& report) {
  std::string line = report.input.empty() ? "" : report.input + ": ";
  if (!report.error.empty()) return printable(abridge(line + report.error));
  line +=
      concat(report.operation, " on ", report.backend, ", ",
             report.ranks > 1 ? concat(report.ranks, " ranks of ") : "", report.threads,
             report.threads == 1 ? " thread: " : " threads: ", readable_seconds(report.seconds));
  std::vector<std::string> metrics;
  for (const Metric& metric : headline_metrics(report.metrics))
    metrics.push_back(describe_metric(metric));
  if (!metrics.empty()) line += concat(" (", join(metrics), ')');
  return printable(abridge(line));
}

std::string to_json(const Report& report) { return formats::format_indented(table_of(report)); }

std::string to_json(const std::vector<Report>& reports) {
  double seconds = 0;
  Value::List runs;
  for (const Report& report : reports) {
    seconds += report.seconds;
    runs.emplace_back(table_of(report));
  }
  return formats::format_indented(Options{{"seconds", seconds}, {"runs", runs}});
}

std::vector<Report> gather_reports(Communicator& ranks, const std::vector<Report>& own) {
  if (ranks.ranks() == 1) return own;
  std::ostringstream out;
  out.imbue(std::locale::classic());
  for (const Report& report : own) serialise(report, out);
  std::vector<Index> starts{0};
  for (const Index size : all_gather(ranks, Index{std::ssize(out.view())}))
    starts.push_back(starts.back() + size);
  std::string text(starts.back(), ' ');
  text.replace(starts[ranks.rank()], out.view().size(), out.view());
  ranks.all_gather(reinterpret_cast<std::byte*>(text.data()), starts);

  std::vector<Report> all;
  std::istringstream in(text);
  in.imbue(std::locale::classic());
  while (in.peek() == '"') all.push_back(deserialise(in));
  return all;
}

}  // namespace weft::io
