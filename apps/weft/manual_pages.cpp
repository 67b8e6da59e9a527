#include "manual_pages.hpp"

#include <iostream>
#include <locale>

#include "files/files.hpp"
#include "flag_groups.hpp"

namespace weft::cli {
namespace {

/// One line of text that roff takes for no request, whatever a plugin has put in it.
std::string roff(const std::string& text) {
  std::string line = "\\&";
  for (const char letter : printable(text)) {
    line += letter == '\\'  ? "\\e"
            : letter == '-' ? "\\-"
            : letter == '`' ? "\\(ga"
                            : std::string{letter};
  }
  return line + '\n';
}

std::string roff_section(const std::string& title) {
  std::string capitals = title;
  for (char& letter : capitals) letter = std::toupper(letter, std::locale::classic());
  return ".SH " + roff(capitals).substr(2);
}

std::string roff_item(const std::string& term, const std::string& meaning) {
  return ".TP\n.B " + roff(term) + roff(meaning);
}

std::string roff_start(const std::string& name, const std::string& summary) {
  std::string text = roff(name);
  text.pop_back();
  return concat(".TH \"", text.substr(2), "\" 1 \"\" \"Weft " WEFT_VERSION "\"\n.nh\n.ad l\n",
                roff_section("Name"), text.substr(2), " \\- ", roff(summary).substr(2));
}

std::string roff_groups(const std::vector<FlagGroup>& groups, bool are_flags = true) {
  std::string text;
  for (const FlagGroup& group : groups) {
    text += roff_section(group.title);
    for (const FlagEntry& entry : group.entries) {
      const std::string letter = entry.letter != 0 ? concat('-', entry.letter, ", ") : "";
      text += roff_item(are_flags && entry.depth == 0
                            ? concat(letter, "--", entry.key, ' ', entry.value)
                            : concat(entry.key, " = ", entry.value),
                        entry.meaning);
      for (const std::string& form : entry.forms) text += ".br\n" + roff(form);
    }
  }
  return text;
}

std::string main_page(const std::vector<const OperationInfo*>& operations) {
  std::string text = roff_start("weft", weft_summary) + roff_section("Synopsis");
  for (const auto& [usage, meaning] : commands()) text += roff_item(usage, meaning);
  text += roff_section("Operations");
  for (const OperationInfo* operation : operations)
    text += roff_item(operation->name,
                      concat(operation->summary, "; see weft-", operation->name, "(1)"));
  text += roff_groups(common_flags()) + roff_groups({pipeline_flags()}) +
          roff_groups({bench_keys()}, false);
  text += roff_section("Exit status") + roff_item("0", "success") +
          roff_item("1", "the run failed") + roff_item("2", "bad usage or bad input") +
          roff_item("75", "stopped for --time-limit") +
          roff_item("129, 130, 143", "stopped by SIGHUP, Ctrl-C or SIGTERM");
  return text + roff_section("See also") +
         roff("The manual in share/weft/docs, below the folder that Weft is installed in.");
}

std::string page_of(const OperationInfo& operation) {
  return roff_start("weft-" + operation.name, operation.summary) + roff_section("Synopsis") +
         roff(usage_of(operation)) + roff_groups(own_flags(operation)) +
         roff_groups(common_flags(&operation)) + roff_section("See also") + roff("weft(1)");
}

}  // namespace

void write_manual_pages(const Registry& registry, const std::filesystem::path& folder) {
  const std::vector<const OperationInfo*> operations = registry.describe_all();
  formats::OutputFile(folder / "weft.1").write(main_page(operations));
  for (const OperationInfo* operation : operations) {
    std::string name = "weft-" + operation->name + ".1";
    std::ranges::replace(name, '/', '_');
    formats::OutputFile(folder / name).write(page_of(*operation));
  }
  std::cout << "wrote " << operations.size() + 1 << " manual pages in "
            << printable(folder.string()) << '\n';
}

}  // namespace weft::cli
