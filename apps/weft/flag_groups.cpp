#include "flag_groups.hpp"

#include <array>
#include <limits>
#include <map>

#include "bench/sweep.hpp"
#include "runs/jobs/ports.hpp"
#include "runs/options/file_flags.hpp"
#include "runs/pipelines/steps.hpp"

namespace weft::cli {

using namespace io;

namespace {

std::string placeholder(const OptionInfo& option) {
  constexpr std::array by_type{"", "true|false", "N", "X", "TEXT", "", "{...}"};
  const std::string item = option.choices.empty()
                               ? by_type.at(static_cast<std::size_t>(option.type))
                               : join(option.choices, "|");
  if (option.length == WEFT_ANY_LENGTH) return item + ",...";
  return join(std::vector(std::max(option.length, 1), item), ",");
}

/// The limits and the default, in brackets. Limits that only come from the type are left out.
std::string remarks(const OptionInfo& option) {
  constexpr double widest = std::numeric_limits<int>::max();
  std::vector<std::string> remarks;
  if (option.required) remarks.emplace_back("required");
  if (option.minimum > -widest) remarks.push_back("at least " + to_string(option.minimum));
  if (option.maximum < widest) remarks.push_back("at most " + to_string(option.maximum));
  if (const std::string text = to_string(option.default_value); !text.empty()) {
    remarks.push_back("default " + text);
  }
  return remarks.empty() ? "" : concat(" (", join(remarks), ')');
}

std::string host_placeholder(const OptionInfo& option) {
  static const std::map<std::string, std::string> values{
      {"backend", "NAME"}, {"report", "FILE"},        {"plugin", "PATH"},
      {"hdu", "N|NAME"},   {"columns", "N|NAME,..."}, {"range", "LOW,HIGH"},
      {"rate", "HZ"},      {"output", "FOLDER"},      {"inputs", "LIST.txt"},
      {"shard", "K/N"},    {"time-limit", "SECONDS"}};
  return values.contains(option.name) ? values.at(option.name) : placeholder(option);
}

void add_entries(const OptionInfo& option, const std::string& prefix, int depth,
                 const std::string& value, FlagGroup& group) {
  group.entries.push_back(
      {prefix + option.name, option.flag, depth, value, option.help + remarks(option)});
  for (const OptionInfo& field : option.fields)
    add_entries(field, prefix + option.name + '.', depth + 1, placeholder(field), group);
}

void add_flags(const std::vector<OptionInfo>& options, std::string (*value_of)(const OptionInfo&),
               FlagGroup& group) {
  for (const OptionInfo& option : options) add_entries(option, "", 0, value_of(option), group);
}

/// Says which extensions select which form, for a port that has several forms or is not a plain
/// image.
std::vector<std::string> describe_forms(const std::vector<PortInfo>& forms) {
  const std::vector<PortKind> kinds = kinds_of(forms);
  if (forms.size() == 1 && (kinds[0] == PortKind::image || kinds[0] == PortKind::mask)) return {};
  std::vector<std::string> lines;
  for (const PortInfo& form : forms) {
    const std::string extensions = formats::extensions_for(kinds, form.kind, form.role);
    if (extensions.empty()) continue;
    lines.push_back(form.form_of.empty() ? concat("as ", extensions)
                                         : concat("or ", form.help, ", as ", extensions));
  }
  return lines;
}

bool takes_bake(const OperationInfo& operation, const OptionInfo& port) {
  const PortInfo* series = series_input(operation);
  return series != nullptr && series->name == port.name;
}

/// The run options of an operation that saves a checkpoint beside its output.
bool is_for_checkpoint(const OperationInfo& operation, const OptionInfo& option) {
  return has_checkpoint(operation) && (option.name == host_name(operation, "resume") ||
                                       option.name == host_name(operation, "checkpoint-seconds"));
}

}  // namespace

std::vector<std::pair<std::string, std::string>> commands() {
  return {{"weft OPERATION [options]", "run one; `weft OPERATION --help` lists its options"},
          {"weft run CONFIG.toml",
           "run the one, the [[step]] tables or the [sweep] of a config; flags and --set KEY=VALUE "
           "override its keys"},
          {"weft bench CONFIG.toml", "time it at every combination in the config's [sweep] table"},
          {"weft list [--json|--markdown]", "operations by backend, or all their options"},
          {"weft list --man FOLDER", "write a manual page for each operation"},
          {"weft doctor", "every library looked at, its devices, and why any was turned down"},
          {"weft check BACKEND|LIBRARY", "the conformance suite; `weft check --help` has more"},
          {"weft --version", "the release's number"}};
}

std::string usage_of(const OperationInfo& operation) {
  std::string usage = "weft " + operation.name;
  for (const OptionInfo& port : port_options(operation)) {
    if (takes_bake(operation, port)) {
      usage += " BAKE";
      continue;
    }
    const std::string flag = port.flag != 0 ? concat('-', port.flag) : "--" + port.name;
    usage += port.required ? concat(' ', flag, " FILE") : concat(" [", flag, " FILE]");
  }
  return usage + (operation.bakes() ? " -o FOLDER" : "") + " [options]";
}

std::vector<FlagGroup> own_flags(const OperationInfo& operation) {
  std::vector<FlagGroup> groups{{"Files"}, {"Options"}, {"Where a file does not say"}};
  std::vector<OptionInfo> options = operation.options;
  for (OptionInfo& port : port_options(operation)) {
    if (takes_bake(operation, port)) {
      port.help += "; the folder of a bake, whose run.toml has the options that are not given";
      add_entries(port, "", 0, "BAKE", groups[0]);
      for (OptionInfo& option : options) option.required = false;
      continue;
    }
    add_entries(port, "", 0, "FILE", groups[0]);
    groups[0].entries.back().forms = describe_forms(forms_of(operation, port.name));
  }
  add_flags(folder_options(operation), host_placeholder, groups[0]);
  for (const OptionInfo& option : run_options(operation)) {
    if (is_for_checkpoint(operation, option)) add_flags({option}, host_placeholder, groups[0]);
  }
  add_flags(options, placeholder, groups[1]);
  add_flags(file_flags(operation), host_placeholder, groups[2]);
  std::erase_if(groups, [](const FlagGroup& group) { return group.entries.empty(); });
  return groups;
}

std::vector<FlagGroup> common_flags(const OperationInfo* operation) {
  std::vector<FlagGroup> groups{{"For every operation"}, {"For batches, sweeps and long runs"}};
  add_flags(host_options(), host_placeholder, groups[0]);
  for (const OptionInfo& option : operation != nullptr ? run_options(*operation) : run_options()) {
    if (operation == nullptr || !is_for_checkpoint(*operation, option))
      add_flags({option}, host_placeholder, groups[1]);
  }
  return groups;
}

FlagGroup pipeline_flags() {
  std::vector<OptionInfo> options = pipeline_options();
  std::erase_if(options, [](const OptionInfo& option) {
    return declares(host_options(), option.name) || declares(run_options(), option.name);
  });
  FlagGroup group{"For a pipeline"};
  add_flags(options, host_placeholder, group);
  return group;
}

FlagGroup bench_keys() {
  FlagGroup group{"The keys of a config's [bench] table"};
  add_flags(bench_options(), placeholder, group);
  return group;
}

}  // namespace weft::cli
