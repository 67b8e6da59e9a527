#include "help.hpp"

#include <array>
#include <iostream>
#include <sstream>

#include "flag_groups.hpp"

namespace weft::cli {

namespace {

void print_entry(const FlagEntry& entry) {
  const std::string indent(entry.depth > 0 ? 4 + 2 * entry.depth : 0, ' ');
  const std::string letter = entry.letter != 0 ? concat('-', entry.letter, ", ") : "    ";
  print_row(entry.depth > 0
                ? concat(indent, entry.key.substr(entry.key.rfind('.') + 1), " = ", entry.value)
                : concat(letter, "--", entry.key, ' ', entry.value),
            entry.meaning);
  for (const std::string& line : entry.forms) print_row("", line);
}

void print_groups(const std::vector<FlagGroup>& groups) {
  for (const FlagGroup& group : groups) {
    std::cout << '\n' << group.title << ":\n";
    for (const FlagEntry& entry : group.entries) print_entry(entry);
  }
}

void print_markdown_table(const std::string& heading, const std::string& text,
                          const std::vector<FlagGroup>& groups, bool are_flags = true) {
  std::cout << "\n## " << heading << "\n\n" << text << ".\n\n| Option | Meaning |\n|---|---|\n";
  for (const FlagGroup& group : groups) {
    for (const FlagEntry& entry : group.entries) {
      const bool is_flag = are_flags && entry.depth == 0;
      std::string row =
          concat('`', entry.letter != 0 ? concat('-', entry.letter, ", ") : "", is_flag ? "--" : "",
                 entry.key, is_flag ? " " : " = ", entry.value, "`\t", entry.meaning);
      for (std::size_t at = row.find('|'); at != std::string::npos; at = row.find('|', at + 2))
        row.insert(at, "\\");
      std::cout << "| " << row.replace(row.find('\t'), 1, " | ") << " |\n";
    }
  }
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
  std::cout << weft_summary << ".\n\nUsage:\n";
  for (const auto& [usage, meaning] : commands()) print_row(usage, meaning);
  std::cout << "\nOperations:\n";
  for (const OperationInfo* info : registry.describe_all()) print_row(info->name, info->summary);
  print_groups(common_flags());
}

void print_run_help() {
  std::cout
      << "Runs the operation or the [[step]] tables of a config, once for each combination of its\n"
         "[sweep] table if it has one. An output folder's run.toml is a config too.\n\n"
         "Usage: weft run CONFIG.toml [-o OUTPUT] [--set KEY=VALUE]... [flags]\n\n"
         "The flags are the operation's; `weft run CONFIG.toml --help` lists them. A pipeline "
         "takes\n"
         "these, and --set STEP.KEY=VALUE for one step.\n";
  print_groups({pipeline_flags()});
  print_groups(common_flags());
}

void print_bench_help() {
  std::cout
      << "Times an operation at every combination of the lists in a config's [sweep] table.\n\n"
         "Usage: weft bench CONFIG.toml [-o NAME] [--set sweep.KEY=[A,B]] [--set bench.KEY=VALUE] "
         "[flags]\n\n"
         "The flags are the operation's. The keys of the [bench] table:\n";
  for (const FlagEntry& entry : bench_keys().entries) print_row(entry.key, entry.meaning);
}

void print_reference(const Registry& registry) {
  std::cout << "# Options\n\nThis page is what `weft list --markdown` prints. A config's keys are "
               "the long flags.\n";
  print_markdown_table("Every operation", "These are the host's own", common_flags());
  print_markdown_table("bench", "The keys of a config's `[bench]` table", {bench_keys()}, false);
  for (const OperationInfo* operation : registry.describe_all())
    print_markdown_table(operation->name, operation->summary, own_flags(*operation));
}

void print_help(const OperationInfo& operation) {
  std::cout << operation.summary << ".\n\nUsage: " << usage_of(operation) << '\n';
  print_groups(own_flags(operation));
  print_groups(common_flags(&operation));
}

}  // namespace weft::cli
