#include "runs/records/run_record.hpp"

#include <set>

#include "files/files.hpp"
#include "runs/options/config.hpp"
#include "runs/options/config_writer.hpp"
#include "runs/reports/report_table.hpp"

namespace weft::io {
namespace {

constexpr const char* other_record_name = "weft-run.toml";

}  // namespace

std::string RunRecord::text() const {
  Options table{{"format-version", record_version}, {"version", WEFT_VERSION}};
  if (!operation.empty()) table.emplace_back("operation", operation);
  table.insert(table.end(), place.begin(), place.end());
  Value::List tables;
  std::set<std::string> listed;
  for (const InputRecord& input : inputs) {
    if (listed.insert(input.option + '=' + input.path).second) tables.emplace_back(table_of(input));
  }
  table.insert(table.end(), {{"options", options}, {"inputs", tables}});
  if (!chosen.empty()) table.emplace_back("chosen", chosen);
  if (!changes.empty()) table.emplace_back("changes", changes);
  return std::string(record_heading) + format_toml(table);
}

std::string record_name_in(const std::filesystem::path& folder) {
  std::error_code ignored;
  const auto status = std::filesystem::symlink_status(folder / usual_record_name, ignored);
  const bool is_free =
      !std::filesystem::exists(status) ||
      (std::filesystem::is_regular_file(status) && is_run_record(folder / usual_record_name));
  return is_free ? usual_record_name : other_record_name;
}

bool is_record_name(const std::string& name) {
  return name == usual_record_name || name == other_record_name;
}

Value::List recorded_changes(const std::filesystem::path& folder) try {
  const Config config = read_config(folder / record_name_in(folder));
  const auto* changes =
      config.record() != nullptr ? find_item<Value::List>(*config.record(), "changes") : nullptr;
  return changes != nullptr ? *changes : Value::List();
} catch (const InputError&) {
  return {};
}

}  // namespace weft::io
