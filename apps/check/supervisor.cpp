#include "check/supervisor.hpp"

#include <weft/system.hpp>

#include <cstdlib>
#include <cstring>
#include <iostream>
#include <map>
#include <set>
#include <sstream>

#include "check/case.hpp"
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
  const Words attempts = marked_lines(outcome.out, marks::trying);
  const std::string when = attempts.empty() ? "" : attempts.back() + ": ";
  if (outcome.timed_out) return concat(when, "it did not end within ", time_limit, " s\n");
  if (outcome.status < 0)
    return concat(outcome.err, when, "it crashed: ", strsignal(-outcome.status), '\n');
  if (outcome.status == 0) return outcome.err + when + "it exited before the case had ended\n";
  return outcome.err.empty() ? concat("it exited with status ", outcome.status, '\n') : outcome.err;
}

/// glibc's cache of small blocks would bypass the filling of new memory, which a law relies on.
std::string allocator_setting() {
  const char* others = std::getenv("GLIBC_TUNABLES");
  return concat("GLIBC_TUNABLES=", others != nullptr ? concat(others, ':') : "",
                "glibc.malloc.tcache_count=0");
}

struct ListedCase {
  explicit ListedCase(const std::string& line)
      : number(line.substr(0, line.find(' '))),
        name(after_first_word(after_first_word(line))),
        kind(static_cast<CaseKind>(std::stoi(after_first_word(line)))) {}

  [[nodiscard]] bool is_law() const { return kind != CaseKind::ordinary; }

  std::string number, name;
  CaseKind kind;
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
      const ListedCase one(line);
      has_laws_ = has_laws_ || one.is_law();
      if (request_.selects(one.name)) by_operation[operation_of(one.name)].push_back(one);
    }
    for (const auto& [operation, cases] : by_operation) {
      // A launcher or a GPU takes longer to start than most of these take to run.
      std::vector<ListedCase> together;
      for (const ListedCase& one : cases) {
        if (!request_.launcher.empty() || one.kind == CaseKind::made_up_law) {
          together.push_back(one);
        } else {
          run_cases({one});
        }
      }
      if (!together.empty()) run_cases(together);
    }
    report_not_offered(marked_lines(listing.out, marks::lacking));
    report_laws();
    return report_totals();
  }

 private:
  [[nodiscard]] Outcome run_child(const Words& launcher, const Words& flags) const {
    const Words command = launcher + Words{program_path()} + request_.arguments + flags;
    Outcome outcome = Process(command, ".", {allocator_setting()}).wait(request_.time_limit);
    cli::Console::check_interrupt();
    return outcome;
  }

  /// Runs the cases in one child. If one of several fails, each then gets a child of its own.
  void run_cases(const std::vector<ListedCase>& cases, Words flags = {}) {
    for (const ListedCase& one : cases) flags.insert(flags.end(), {"--case", one.number});
    std::cout.flush();
    const Outcome outcome = run_child(request_.launcher, flags);
    if (const Words refusals = marked_lines(outcome.out, marks::refused); !refusals.empty())
      throw InputError(refusals[0]);
    const Words endings = marked_lines(outcome.out, marks::ended);
    // A launcher may start several processes that do not join, and each of them then reports.
    const bool all_ended = cases.size() == 1 ? !endings.empty() : endings.size() == cases.size();
    if (outcome.status == 0 && !outcome.timed_out && all_ended) {
      for (std::size_t i = 0; i < cases.size(); ++i) report_ending(cases[i], endings[i]);
      return;
    }
    if (cases.size() == 1) return report_failure(cases[0].name, outcome);
    const int failed_before = failed_;
    for (const ListedCase& one : cases) run_cases({one});
    // A race may not show a second time.
    if (failed_ == failed_before && outcome.status != 0 && !outcome.timed_out)
      report_failure(operation_of(cases[0].name) + ": the cases above, in one process", outcome);
  }

  void report_failure(const std::string& name, const Outcome& outcome) {
    ++failed_;
    std::cout << "FAILED       " << name << '\n' << describe_failure(outcome, request_.time_limit);
  }

  void report_ending(const ListedCase& one, const std::string& ending) {
    ranks_ = std::stoi(ending);
    const std::string verdict = after_first_word(ending);
    const std::string remark = after_first_word(verdict);
    if (verdict.starts_with('2')) return run_cases({one}, {"--handed-over", remark});
    const std::string line = one.name + (remark.empty() ? "" : concat(" (", remark, ')'));
    if (verdict.starts_with('1')) {
      ++passed_;
      if (one.kind == CaseKind::made_up_law) made_up_.insert(operation_of(one.name));
      std::cout << "passed       " << line << '\n';
    } else if (one.is_law()) {
      untried_laws_.push_back(line);
    } else {
      ++unsupported_;
      std::cout << "unsupported  " << line << '\n';
    }
  }

  void report_laws() const {
    for (const std::string& line : untried_laws_) std::cout << "not tried    " << line << '\n';
    if (!made_up_.empty()) {
      std::cout << "The laws saw only the default options and made-up inputs of " << join(made_up_)
                << "; for a real job, add --config FILE\n";
    }
    if (!has_laws_) std::cout << "No law was tried; name a plugin, or add --config FILE\n";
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
    if (ranks_ == 0 && !request_.launcher.empty())
      std::cout << "The launcher's processes did not join as ranks; for that, add -b mpi\n";
    if (ranks_ > 1) std::cout << "The cases ran on " << ranks_ << " ranks\n";
    std::cout << passed_ << " passed, " << failed_ << " failed, " << unsupported_ << " unsupported";
    const std::size_t untried = untried_laws_.size();
    if (untried > 0)
      std::cout << ", " << untried << (untried == 1 ? " law" : " laws") << " not tried";
    std::cout << '\n';
    if (passed_ + failed_ == 0) throw Error("there was nothing to check");
    return failed_ == 0 ? 0 : 1;
  }

  const Request& request_;
  int passed_ = 0, failed_ = 0, unsupported_ = 0, ranks_ = 0;
  bool has_laws_ = false;
  Words untried_laws_;
  std::set<std::string> made_up_;  // The operations that have passed a law on a made-up job.
};

}  // namespace

int supervise(const Request& request) { return Supervisor(request).run(); }

}  // namespace weft::conformance
