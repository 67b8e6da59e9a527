#include "runs/reports/report_table.hpp"

#include <bit>
#include <cmath>
#include <iomanip>
#include <sstream>

namespace weft::io {
namespace {

Value count_or_real(double value) {
  const bool is_count = value == std::trunc(value) && std::abs(value) < 0x1p53;
  return is_count ? Value(static_cast<Index>(value)) : value;
}

double real_in(const Value& value) {
  if (const auto* integer = value.get_if<Index>()) return static_cast<double>(*integer);
  return value.type() == ValueType::real ? value.get<double>() : NAN;
}

template <class T>
T item_or_empty(const Options& table, const char* key) {
  const T* item = find_item<T>(table, key);
  return item != nullptr ? *item : T();
}

std::vector<std::string> texts_in(const Options& table, const char* key) {
  std::vector<std::string> texts;
  for (const Value& item : item_or_empty<Value::List>(table, key)) {
    if (const auto* text = item.get_if<std::string>()) texts.push_back(*text);
  }
  return texts;
}

/// Unlike JSON, this keeps infinities, and text that is not UTF-8.
void serialise(const Value& value, std::ostream& out) {
  out << ' ' << static_cast<int>(value.type()) << ' ';
  if (const auto* boolean = value.get_if<bool>()) out << *boolean;
  if (const auto* integer = value.get_if<Index>()) out << *integer;
  if (const auto* real = value.get_if<double>()) out << std::bit_cast<Index>(*real);
  if (const auto* text = value.get_if<std::string>()) out << std::quoted(*text);
  if (const auto* list = value.get_if<Value::List>()) {
    out << list->size();
    for (const Value& item : *list) serialise(item, out);
  }
  if (const auto* table = value.get_if<Options>()) {
    out << table->size();
    for (const auto& [key, item] : *table) serialise(item, out << std::quoted(key));
  }
}

Value deserialise(std::istream& in) {
  const auto number = [&] {
    Index read = 0;
    in >> read;
    return read;
  };
  const auto text = [&] {
    std::string read;
    in >> std::quoted(read);
    return read;
  };
  const auto type = static_cast<ValueType>(number());
  if (type == ValueType::none) return {};
  if (type == ValueType::boolean) return number() != 0;
  if (type == ValueType::integer) return number();
  if (type == ValueType::real) return std::bit_cast<double>(number());
  if (type == ValueType::text) return text();
  if (type == ValueType::list) {
    Value::List list(number());
    for (Value& item : list) item = deserialise(in);
    return list;
  }
  Options table(number());
  for (auto& [key, item] : table) {
    key = text();
    item = deserialise(in);
  }
  return table;
}

/// table_of(), with what only a program needs.
Options whole_table_of(const Report& report) {
  Options table = table_of(report);
  Value::List kinds;
  for (const Metric& metric : report.metrics)
    kinds.emplace_back(Value::List{metric.adds_up, metric.is_live, metric.is_detail});
  table.emplace_back("kinds", kinds);
  table.emplace_back("is-bad-input", report.is_bad_input);
  return table;
}

Report whole_report_from(const Options& table) {
  Report report = report_from(table);
  report.is_bad_input = item_or_empty<bool>(table, "is-bad-input");
  const auto kinds = item_or_empty<Value::List>(table, "kinds");
  for (std::size_t i = 0; i < report.metrics.size(); ++i) {
    const auto& kind = kinds[i].get<Value::List>();
    report.metrics[i].adds_up = kind[0].get<bool>();
    report.metrics[i].is_live = kind[1].get<bool>();
    report.metrics[i].is_detail = kind[2].get<bool>();
  }
  return report;
}

}  // namespace

Options table_of(const InputRecord& input) {
  return {{"option", input.option},
          {"path", input.path},
          {"size", input.size ? Value(*input.size) : Value()},
          {"sha256", input.sha256.empty() ? Value() : Value(input.sha256)}};
}

Options table_of(const Report& report) {
  Options table{{"status", word_for(report.status)}};
  const auto add_unless_empty = [&](const char* key, const auto& value) {
    if (!value.empty()) table.emplace_back(key, value);
  };
  add_unless_empty("error", report.error);
  add_unless_empty("combination", report.combination);
  add_unless_empty("input", report.input);
  add_unless_empty("step", report.step);
  add_unless_empty("operation", report.operation);
  if (!report.backend.empty()) {
    Options metrics;
    for (const Metric& metric : report.metrics)
      metrics.emplace_back(metric.name, count_or_real(metric.value));
    table.insert(table.end(), {{"backend", report.backend},
                               {"threads", report.threads},
                               {"ranks", report.ranks},
                               {"seconds", report.seconds},
                               {"metrics", metrics}});
  }
  if (report.converged) table.emplace_back("converged", *report.converged);
  add_unless_empty("fallbacks", Value::List(report.fallbacks.begin(), report.fallbacks.end()));
  table.emplace_back("fraction", report.fraction);
  if (report.frame) table.emplace_back("frame", *report.frame);
  if (report.options.empty()) return table;
  Value::List inputs;
  for (const InputRecord& input : report.inputs) inputs.emplace_back(table_of(input));
  table.insert(table.end(),
               {{"options", report.options},
                {"inputs", inputs},
                {"outputs", Value::List(report.outputs.begin(), report.outputs.end())}});
  return table;
}

std::vector<InputRecord> inputs_from(const Options& table) {
  std::vector<InputRecord> inputs;
  for (const Value& item : item_or_empty<Value::List>(table, "inputs")) {
    const auto* input = item.get_if<Options>();
    if (input == nullptr) continue;
    const auto* size = find_item<Index>(*input, "size");
    inputs.push_back({item_or_empty<std::string>(*input, "option"),
                      item_or_empty<std::string>(*input, "path"),
                      size != nullptr ? std::optional(*size) : std::nullopt,
                      item_or_empty<std::string>(*input, "sha256")});
  }
  return inputs;
}

Report report_from(const Options& table) {
  const auto text = [&](const char* key) { return item_or_empty<std::string>(table, key); };
  Report report{.operation = text("operation"),
                .backend = text("backend"),
                .threads = static_cast<int>(item_or_empty<Index>(table, "threads")),
                .ranks = static_cast<int>(item_or_empty<Index>(table, "ranks")),
                .seconds = item_or_empty<double>(table, "seconds"),
                .step = text("step"),
                .input = text("input"),
                .error = text("error"),
                .fallbacks = texts_in(table, "fallbacks"),
                .fraction = item_or_empty<double>(table, "fraction"),
                .combination = item_or_empty<Options>(table, "combination"),
                .options = item_or_empty<Options>(table, "options"),
                .inputs = inputs_from(table),
                .outputs = texts_in(table, "outputs")};
  for (const auto& [name, value] : item_or_empty<Options>(table, "metrics"))
    report.metrics.push_back({name, real_in(value)});
  if (const auto* converged = find_item<bool>(table, "converged")) report.converged = *converged;
  if (const auto* frame = find_item<Index>(table, "frame")) report.frame = *frame;
  const std::string status = text("status");
  for (int i = 0; i <= static_cast<int>(Status::out_of_time); ++i) {
    if (status == word_for(static_cast<Status>(i))) report.status = static_cast<Status>(i);
  }
  return report;
}

std::vector<ItemReports> reports_of_other_ranks(Communicator& ranks,
                                                const std::vector<ItemReports>& own) {
  if (ranks.ranks() == 1) return {};
  std::ostringstream out;
  out.imbue(std::locale::classic());
  for (const auto& [item, reports] : own) {
    Value::List tables;
    for (const Report& report : reports) tables.emplace_back(whole_table_of(report));
    serialise(tables, out << ' ' << item);
  }
  std::vector<Index> starts{0};
  for (const Index size : all_gather(ranks, Index{std::ssize(out.view())}))
    starts.push_back(starts.back() + size);
  std::string text(starts.back(), ' ');
  text.replace(starts[ranks.rank()], out.view().size(), out.view());
  ranks.all_gather(reinterpret_cast<std::byte*>(text.data()), starts);
  text.erase(starts[ranks.rank()], out.view().size());

  std::vector<ItemReports> others;
  std::istringstream in(text);
  in.imbue(std::locale::classic());
  for (Index item = 0; in >> item;) {
    const Value tables = deserialise(in);
    others.push_back({item, {}});
    for (const Value& table : tables.get<Value::List>())
      others.back().reports.push_back(whole_report_from(table.get<Options>()));
  }
  return others;
}

}  // namespace weft::io
