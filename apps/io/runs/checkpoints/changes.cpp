#include "runs/checkpoints/changes.hpp"

#include <weft/gather.hpp>

#include "formats/json/json.hpp"
#include "runs/records/dependencies.hpp"

namespace weft::io {
namespace {

/// The value without the fields that may change at least as freely as `least`.
Value fixed_part(const OptionInfo& option, const Value& value, Change least) {
  if (option.change >= least) return {};
  if (option.type != ValueType::table) return value;
  if (const auto* list = value.get_if<Value::List>()) {
    Value::List items;
    for (const Value& item : *list) items.push_back(fixed_part(option, item, least));
    return items;
  }
  if (value.type() != ValueType::table) return value;
  Options table = value.get<Options>();
  for (std::size_t i = 0; i < table.size(); ++i)
    table[i].second = fixed_part(option.fields.at(i), table[i].second, least);
  return table;
}

/// The stored value with today's types and defaults, so that an operation may gain options.
Value stored_value(OptionInfo option, const Options& values) {
  const auto item = std::ranges::find(values, option.name, &Options::value_type::first);
  Value stored = item != values.end() ? item->second : Value();
  option.required = false;
  try {
    return resolve({option}, {{option.name, stored}})[0].second;
  } catch (const OptionError&) {
    return stored.type() == ValueType::list || stored.type() == ValueType::table ? to_string(stored)
                                                                                 : stored;
  }
}

std::string describe_change(const OptionInfo& option, const Value& then, const Value& now) {
  if (option.type == ValueType::table) return concat('\'', option.name, "' differs");
  const auto spelled = [](const Value& value) {
    return value.type() == ValueType::none ? "not given" : abridge(to_string(value), 60);
  };
  return concat("--", option.name, " was ", spelled(then), " and is now ", spelled(now));
}

/// Empty if no input differs.
std::string changed_input(const Options& then, const Options& now) {
  for (const Options* side : {&now, &then}) {
    for (const auto& [option, digests] : *side) {
      const auto* before = find_item<Value::List>(then, option);
      const auto* after = find_item<Value::List>(now, option);
      if (before == nullptr || after == nullptr || *before != *after)
        return concat("the input for ", excerpt(option), " has other content");
    }
  }
  return "";
}

}  // namespace

OutdatedCheckpoint::OutdatedCheckpoint(const std::string& change)
    : InputError(concat("the checkpoint is from another run: ", change,
                        "; change it back, or run again without --resume")),
      change_(change) {}

Options changes_since(const Checkpoint& saved, const OperationInfo& operation,
                      const Settings& settings, const Options& inputs, Change least,
                      Communicator& ranks) {
  if (saved.options.empty()) return {};  // It is from release 1.0.
  const Options stored = formats::parse_attributes(saved.options);
  const auto* values = find_item<Options>(stored, "values");
  if (values == nullptr) throw InputError("the checkpoint's options are damaged");

  const std::vector<OptionInfo> ports = port_options(operation);
  std::vector<OptionInfo> hosts = folder_options(operation);
  std::ranges::move(run_options(operation), std::back_inserter(hosts));
  Options changes;
  for (const OptionInfo& option : stored_options(operation)) {
    const bool is_hosts = declares(hosts, option.name);
    if (declares(ports, option.name) || (is_hosts && option.name != "write")) continue;
    const Value then = without_file_names(option, stored_value(option, *values));
    const Value now = without_file_names(option, settings.value(option.name));
    if (then == now) continue;
    if ((!is_hosts || least == Change::free) &&
        fixed_part(option, then, least) != fixed_part(option, now, least))
      throw OutdatedCheckpoint(describe_change(option, then, now));
    changes.emplace_back(option.name, then.type() != ValueType::none ? then : "not given");
  }
  if (find_item<Options>(stored, "inputs") == nullptr) return changes;
  const std::string change = broadcast(ranks, changed_input(origin_in(stored).inputs, inputs));
  if (!change.empty()) throw OutdatedCheckpoint(change);
  return changes;
}

}  // namespace weft::io
