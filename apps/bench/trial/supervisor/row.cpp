#include "bench/trial/supervisor/row.hpp"

#include <algorithm>
#include <cmath>

namespace weft::trial {
namespace {

/// JSON has no NaN, and a count should not end in ".0".
Value to_value(double number) {
  if (!std::isfinite(number)) return {};
  const bool is_count = number == std::trunc(number) && std::abs(number) < 0x1p53;
  return is_count ? Value(static_cast<Index>(number)) : number;
}

Options to_table(const std::vector<Metric>& metrics) {
  Options table;
  for (const Metric& metric : metrics) table.emplace_back(metric.name, to_value(metric.value));
  return table;
}

/// An empty T if the table has no such item.
template <class T>
T item_in(const Options& table, const std::string& key) {
  const T* item = find_item<T>(table, key);
  return item != nullptr ? *item : T{};
}

std::vector<Metric> metrics_from(const Options& table) {
  std::vector<Metric> metrics;
  for (const auto& [name, value] : table) metrics.push_back({name, number_in(table, name)});
  return metrics;
}

}  // namespace

Row& Row::budget(const std::string& count, double most) {
  bounds.push_back({"budget", count, value_of(counts, count), most});
  return *this;
}

Row& Row::aim(const std::string& what, double value, double most) {
  bounds.push_back({"aim", what, value, most});
  return *this;
}

Row& Row::aim_at_least(const std::string& what, double value, double least) {
  bounds.push_back({"aim", what, value, least, true});
  return *this;
}

Row& Row::tolerance(const std::string& what, double value, double most) {
  bounds.push_back({"tolerance", what, value, most});
  return *this;
}

double value_of(const std::vector<Metric>& metrics, const std::string& name) {
  const auto found = std::ranges::find(metrics, name, &Metric::name);
  return found != metrics.end() ? found->value : unmeasured;
}

double number_in(const Options& table, const std::string& key) {
  if (const auto* integer = find_item<Index>(table, key)) return static_cast<double>(*integer);
  const auto* real = find_item<double>(table, key);
  return real != nullptr ? *real : unmeasured;
}

Options to_table(const Row& row) {
  Value::List bounds;
  for (const Bound& bound : row.bounds) {
    bounds.emplace_back(Options{{"kind", bound.kind},
                                {"name", bound.name},
                                {"value", to_value(bound.value)},
                                {bound.is_minimum ? "at_least" : "at_most", to_value(bound.limit)},
                                {"met", bound.is_met()}});
  }
  return {{"name", row.name},
          {"device_seconds", to_value(row.device_seconds)},
          {"seconds", to_value(row.seconds)},
          {"omp_seconds", to_value(row.omp_seconds)},
          {"bytes", to_value(row.bytes)},
          {"bandwidth_share", to_value(row.bandwidth_share)},
          {"counts", to_table(row.counts)},
          {"figures", to_table(row.figures)},
          {"bounds", bounds},
          {"notes", Value::List(row.notes.begin(), row.notes.end())},
          {"compared_with", row.compared_with.empty() ? Value() : row.compared_with}};
}

Row row_from(const Options& table) {
  Row row{.name = item_in<std::string>(table, "name"),
          .device_seconds = number_in(table, "device_seconds"),
          .seconds = number_in(table, "seconds"),
          .omp_seconds = number_in(table, "omp_seconds"),
          .bytes = number_in(table, "bytes"),
          .counts = metrics_from(item_in<Options>(table, "counts")),
          .figures = metrics_from(item_in<Options>(table, "figures")),
          .compared_with = item_in<std::string>(table, "compared_with")};
  for (const Value& item : item_in<Value::List>(table, "bounds")) {
    const auto& bound = item.get<Options>();
    const bool is_minimum = !std::isnan(number_in(bound, "at_least"));
    row.bounds.push_back({item_in<std::string>(bound, "kind"), item_in<std::string>(bound, "name"),
                          number_in(bound, "value"),
                          number_in(bound, is_minimum ? "at_least" : "at_most"), is_minimum});
  }
  for (const Value& note : item_in<Value::List>(table, "notes"))
    row.notes.push_back(note.get<std::string>());
  return row;
}

}  // namespace weft::trial
