#include "check/supervisor.hpp"

#include <weft/system.hpp>

#include <cstring>
#include <iostream>
#include <map>
#include <sstream>

#include "check/child.hpp"

namespace weft::conformance {
namespace {

using namespace test;

/// The rest of each line that has the mark.
Words marked_lines(const std::string& text, std::string_view mark) {
  Words found;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t at = line.find(mark);
    if (at != std::string::npos) found.push_back(line.substr(at + mark.size()));
  }
  return found;
}

std::string after_first_word(const std::string& line) { return line.substr(line.find(' ') + 1); }
std::string operation_of(const std::string& name) { return name.substr(0, name.find(':')); }

std::string describe_failure(const Outcome& outcome, double time_limit) {
  if (outcome.timed_out) return concat("it did not end within ", time_limit, " s\n");
  if (outcome.status < 0)
    return concat(outcome.err, "it crashed: ", strsignal(-outcome.status), '\n');
  if (outcome.status == 0) return outcome.err + "it exited before the case had ended\n";
  return outcome.err.empty() ? concat("it exited with status ", outcome.status, '\n') : outcome.err;
}

struct ListedCase {
  std::string number, name;
};

class Supervisor {
 public:
  explicit Supervisor(const Request& request) : request_(request) {}

  int run() {
    const Outcome listing = run_child({}, {"--list"});
    if (listing.status != 0) {
      std::cerr << describe_failure(listing, request_.time_limit);
      return listing.status == 2 ? 2 : 1;
    }
    for (const std::string& line : marked_lines(listing.out, marks::heading)) {
      std::cout << line << '\n';
    }
    std::map<std::string, std::vector<ListedCase>> by_operation;
    for (const std::string& line : marked_lines(listing.out, marks::offered)) {
      const ListedCase one{line.substr(0, line.find(' ')), after_first_word(line)};
      if (request_.selects(one.name)) by_operation[operation_of(one.name)].push_back(one);
    }
    for (const auto& [operation, cases] : by_operation) {
      // A launcher takes longer to start than most cases take to run.
      if (!request_.launcher.empty() && run_in_one_child(cases)) continue;
      for (const ListedCase& one : cases) run_in_one_child({one});
    }
    report_not_offered(marked_lines(listing.out, marks::lacking));
    return report_totals();
  }

 private:
  [[nodiscard]] Outcome run_child(const Words& launcher, const Words& flags) const {
    const Words command = launcher + Words{program_path()} + request_.arguments + flags;
    Outcome outcome = Process(command, ".").wait(request_.time_limit);
    cli::Console::check_interrupt();
    return outcome;
  }

  /// Reports the cases, and returns true. If one of several fails, it reports none of them.
  bool run_in_one_child(const std::vector<ListedCase>& cases) {
    Words flags;
    for (const ListedCase& one : cases) flags.insert(flags.end(), {"--case", one.number});
    std::cout.flush();
    const Outcome outcome = run_child(request_.launcher, flags);
    const Words endings = marked_lines(outcome.out, marks::ended);
    // A launcher may start several processes that do not join, and each of them then reports.
    const bool all_ended = cases.size() == 1 ? !endings.empty() : endings.size() == cases.size();
    if (outcome.status == 0 && !outcome.timed_out && all_ended) {
      for (std::size_t i = 0; i < cases.size(); ++i) report_ending(cases[i].name, endings[i]);
      return true;
    }
    if (cases.size() > 1) return false;
    ++failed_;
    std::cout << "FAILED       " << cases[0].name << '\n'
              << describe_failure(outcome, request_.time_limit);
    return true;
  }

  void report_ending(const std::string& name, const std::string& ending) {
    ranks_ = std::stoi(ending);
    const std::string reason = after_first_word(ending);
    if (reason.empty()) {
      ++passed_;
      std::cout << "passed       " << name << '\n';
    } else {
      ++unsupported_;
      std::cout << "unsupported  " << name << " (" << reason << ")\n";
    }
  }

  void report_not_offered(const Words& names) {
    std::map<std::string, int> counts;
    for (const std::string& name : names) {
      if (request_.selects(name)) ++counts[operation_of(name)];
    }
    for (const auto& [operation, count] : counts) {
      unsupported_ += count;
      std::cout << "unsupported  " << operation << ": " << count << " cases (not offered)\n";
    }
  }

  [[nodiscard]] int report_totals() const {
    if (ranks_ == 1) {
      std::cout << "The cases ran on one rank only; for more, add --launcher \"mpiexec -np 3\"\n";
    }
    if (ranks_ > 1) std::cout << "The cases ran on " << ranks_ << " ranks\n";
    std::cout << passed_ << " passed, " << failed_ << " failed, " << unsupported_
              << " unsupported\n";
    if (passed_ + failed_ == 0) throw Error("there was nothing to check");
    return failed_ == 0 ? 0 : 1;
  }

  const Request& request_;
  int passed_ = 0, failed_ = 0, unsupported_ = 0, ranks_ = 0;
};

}  // namespace

int supervise(const Request& request) { return Supervisor(request).run(); }

}  // namespace weft::conformance
