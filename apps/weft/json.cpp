#include "json.hpp"

#include <nlohmann/json.hpp>

#include "common/console.hpp"
#include "formats/json/json.hpp"
#include "help.hpp"
#include "inventory.hpp"

namespace weft::cli {
namespace {

using Json = nlohmann::ordered_json;

/// A path or a plugin's text need not be UTF-8.
std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json describe(const OptionInfo& option);
Json describe(const PortInfo& port);
Json describe(const OperationInfo& operation);
Json describe(const Report& report);

template <class Item>
Json describe_all(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(describe(item));
  return list;
}

Json describe(const OptionInfo& option) {
  Json json{{"name", option.name},
            {"type", name_of(option.type)},
            {"required", option.required},
            {"default", Json::parse(formats::format_value(option.default_value))},
            {"help", option.help}};
  if (option.length != WEFT_SCALAR) json["length"] = option.length;
  if (std::isfinite(option.minimum)) json["minimum"] = option.minimum;
  if (std::isfinite(option.maximum)) json["maximum"] = option.maximum;
  if (!option.choices.empty()) json["choices"] = option.choices;
  if (!option.fields.empty()) json["fields"] = describe_all(option.fields);
  return json;
}

Json describe(const PortInfo& port) {
  Json json{{"name", port.name},
            {"kind", name_of(port.kind)},
            {"direction", port.role == PortRole::output ? "output" : "input"},
            {"required", port.role == PortRole::input && port.form_of.empty()},
            {"help", port.help}};
  if (!port.form_of.empty()) json["form_of"] = port.form_of;
  return json;
}

Json describe(const OperationInfo& operation) {
  return {{"name", operation.name},
          {"kind", name_of(operation.kind)},
          {"summary", operation.summary},
          {"ports", describe_all(operation.ports)},
          {"options", describe_all(operation.options)}};
}

Json describe(const Report& report) {
  if (!report.error.empty()) return {{"input", report.input}, {"error", report.error}};
  Json metrics = Json::object();
  for (const Metric& metric : report.metrics) {
    const double value = metric.value;
    metrics[metric.name] = is_count(value) ? Json(static_cast<Index>(value)) : Json(value);
  }
  Json json{{"operation", report.operation}, {"backend", report.backend},
            {"threads", report.threads},     {"ranks", report.ranks},
            {"seconds", report.seconds},     {"metrics", metrics}};
  if (report.converged) json["converged"] = *report.converged;
  if (!report.step.empty()) json["step"] = report.step;
  if (!report.input.empty()) json["input"] = report.input;
  return json;
}

std::string dump_runs(const Json& runs) {
  double seconds = 0;
  for (const Json& run : runs) seconds += run.value("seconds", 0.0);
  return dump({{"seconds", seconds}, {"runs", runs}});
}

}  // namespace

std::string to_json(const Report& report) { return dump(describe(report)); }
std::string to_json(const std::vector<Report>& reports) { return dump_runs(describe_all(reports)); }

std::string merge_runs(const std::vector<std::string>& texts) {
  Json runs = Json::array();
  for (const std::string& text : texts) {
    const Json part = Json::parse(text);
    for (const Json& run : part["runs"]) runs.push_back(run);
  }
  return dump_runs(runs);
}

std::string to_json(const Registry& registry) {
  Json backends = Json::array();
  for (const auto& backend : registry.backends()) {
    backends.push_back({{"name", backend->name()},
                        {"aliases", backend->aliases()},
                        {"summary", backend->summary()},
                        {"rank", backend->rank()},
                        {"family", backend->family()},
                        {"library", backend->library().path().string()},
                        {"usable", backend->probe().usable},
                        {"operations", operations_on(registry, *backend)}});
  }
  Json operations = Json::array();
  for (const OperationInfo* operation : registry.describe_all())
    operations.push_back(describe(*operation));
  return dump({{"backends", backends}, {"operations", operations}});
}

}  // namespace weft::cli
