#include "help.hpp"

#include <array>
#include <iostream>
#include <limits>
#include <map>
#include <sstream>

#include "bench/sweep.hpp"
#include "runs/jobs/ports.hpp"
#include "runs/options/file_flags.hpp"
#include "runs/options/settings.hpp"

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

void print_fields(const OptionInfo& table, const std::string& indent) {
  for (const OptionInfo& field : table.fields) {
    print_row(concat(indent, field.name, " = ", placeholder(field)), field.help + remarks(field));
    print_fields(field, indent + "  ");
  }
}

void print_option(const OptionInfo& option, const std::string& value) {
  const std::string letter = option.flag != 0 ? concat('-', option.flag, ", ") : "    ";
  print_row(concat(letter, "--", option.name, ' ', value), option.help + remarks(option));
  print_fields(option, "      ");
}

/// Says which extensions select which form, for a port that has several forms or is not a plain
/// image.
void print_forms(const std::vector<PortInfo>& forms) {
  const std::vector<PortKind> kinds = kinds_of(forms);
  if (forms.size() == 1 && (kinds[0] == PortKind::image || kinds[0] == PortKind::mask)) return;
  for (const PortInfo& form : forms) {
    const std::string extensions = formats::extensions_for(kinds, form.kind);
    print_row("", form.form_of.empty() ? concat("as ", extensions)
                                       : concat("or ", form.help, ", as ", extensions));
  }
}

std::string host_placeholder(const OptionInfo& option) {
  const std::map<std::string, std::string> values{
      {"backend", "NAME"},       {"report", "FILE"},    {"plugin", "PATH"}, {"hdu", "N|NAME"},
      {"columns", "N|NAME,..."}, {"range", "LOW,HIGH"}, {"rate", "HZ"}};
  return values.contains(option.name) ? values.at(option.name) : placeholder(option);
}

std::string folder_placeholder(const OptionInfo& option) {
  return option.required ? "FOLDER" : placeholder(option);
}

void print_host_options() {
  std::cout << "\nFor every operation:\n";
  for (const OptionInfo& option : host_options()) print_option(option, host_placeholder(option));
}

/// Prints an option, and each of its fields, as rows of a Markdown table.
void print_entry(const std::string& term, const OptionInfo& option, const std::string& value) {
  std::string row = concat('`', option.flag != 0 ? concat('-', option.flag, ", ") : "", term, ' ',
                           value, "`\t", option.help, remarks(option));
  for (std::size_t at = row.find('|'); at != std::string::npos; at = row.find('|', at + 2))
    row.insert(at, "\\");
  std::cout << "| " << row.replace(row.find('\t'), 1, " | ") << " |\n";
  for (const OptionInfo& field : option.fields)
    print_entry(concat(term.substr(term.find_first_not_of('-')), '.', field.name), field,
                "= " + placeholder(field));
}

}  // namespace

const char* name_of(ValueType type) {
  constexpr std::array names{"none", "boolean", "integer", "real", "text", "list", "table"};
  return names.at(static_cast<std::size_t>(type));
}

const char* name_of(PortKind kind) {
  constexpr std::array names{"image",      "mask",    "array",  "arrays", "particles", "mesh",
                             "checkpoint", "weights", "curves", "video",  "meshes",    "grids"};
  return names.at(static_cast<std::size_t>(kind) - WEFT_PORT_IMAGE);
}

const char* name_of(Kind kind) {
  constexpr std::array names{"solver", "transform", "simulator"};
  return names.at(static_cast<std::size_t>(kind) - WEFT_SOLVER);
}

void print_row(const std::string& term, const std::string& meaning) {
  constexpr std::size_t column = 30;
  constexpr std::size_t width = 100;
  std::string line = "  " + term;
  bool must_break = line.size() >= column;
  std::istringstream words(meaning);
  for (std::string word; words >> word;) {
    if (std::exchange(must_break, false) || line.size() + 1 + word.size() > width) {
      std::cout << std::exchange(line, "") << '\n';
    }
    line.resize(std::max(line.size(), column), ' ');
    line += concat(' ', word);
  }
  std::cout << line << '\n';
}

void print_help(const Registry& registry) {
  std::cout << "Weft runs heavy numerical jobs on the hardware at hand.\n\nUsage:\n";
  print_row("weft OPERATION [options]", "run one; `weft OPERATION --help` lists its options");
  print_row("weft run CONFIG.toml",
            "run the one, or the [[step]] tables, of a config; flags and --set KEY=VALUE override "
            "its keys");
  print_row("weft bench CONFIG.toml", "time it at every combination in the config's [sweep] table");
  print_row("weft list [--json|--markdown]", "operations by backend, or all their options");
  print_row("weft doctor", "every library looked at, its devices, and why any was turned down");
  print_row("weft check BACKEND|LIBRARY", "the conformance suite; `weft check --help` has more");
  print_row("weft --version", "");

  std::cout << "\nOperations:\n";
  for (const OperationInfo* info : registry.describe_all()) print_row(info->name, info->summary);
  print_host_options();
}

void print_bench_help() {
  std::cout
      << "Times an operation at every combination of the lists in a config's [sweep] table.\n\n"
         "Usage: weft bench CONFIG.toml [-o NAME] [--set sweep.KEY=[A,B]] [--set bench.KEY=VALUE] "
         "[flags]\n\n"
         "The flags are the operation's. The keys of the [bench] table:\n";
  for (const OptionInfo& option : bench_options()) print_row(option.name, option.help);
}

void print_reference(const Registry& registry) {
  const auto begin = [](const std::string& heading, const std::string& text) {
    std::cout << "\n## " << heading << "\n\n" << text << ".\n\n| Option | Meaning |\n|---|---|\n";
  };
  std::cout << "# Options\n\nThis page is what `weft list --markdown` prints. A config's keys are "
               "the long flags.\n";
  begin("Every operation", "These are the host's own");
  for (const OptionInfo& option : host_options())
    print_entry("--" + option.name, option, host_placeholder(option));
  begin("bench", "The keys of a config's `[bench]` table");
  for (const OptionInfo& option : bench_options())
    print_entry(option.name, option, "= " + placeholder(option));
  for (const OperationInfo* info : registry.describe_all()) {
    const OperationInfo& operation = *info;
    begin(operation.name, operation.summary);
    for (const OptionInfo& port : port_options(operation))
      print_entry("--" + port.name, port, "FILE");
    for (const OptionInfo& option : folder_options(operation))
      print_entry("--" + option.name, option, folder_placeholder(option));
    for (const OptionInfo& option : file_flags(operation))
      print_entry("--" + option.name, option, host_placeholder(option));
    for (const OptionInfo& option : operation.options)
      print_entry("--" + option.name, option, placeholder(option));
  }
}

void print_help(const OperationInfo& operation) {
  const std::vector<OptionInfo> ports = port_options(operation);
  std::cout << operation.summary << ".\n\nUsage: weft " << operation.name;
  for (const OptionInfo& port : ports) {
    const std::string flag = port.flag != 0 ? concat('-', port.flag) : "--" + port.name;
    std::cout << (port.required ? concat(' ', flag, " FILE") : concat(" [", flag, " FILE]"));
  }
  std::cout << (operation.bakes() ? " -o FOLDER" : "") << " [options]\n";
  if (!ports.empty() || operation.bakes()) std::cout << "\nFiles:\n";
  for (const OptionInfo& port : ports) {
    print_option(port, "FILE");
    print_forms(forms_of(operation, port.name));
  }
  for (const OptionInfo& option : folder_options(operation))
    print_option(option, folder_placeholder(option));
  if (!operation.options.empty()) std::cout << "\nOptions:\n";
  for (const OptionInfo& option : operation.options) print_option(option, placeholder(option));
  const std::vector<OptionInfo> flags = file_flags(operation);
  if (!flags.empty()) std::cout << "\nWhere a file does not say:\n";
  for (const OptionInfo& flag : flags) print_option(flag, host_placeholder(flag));
  print_host_options();
}

}  // namespace weft::cli
