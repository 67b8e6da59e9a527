// Runs a program, with no shell in between, in a folder of its own.
#pragma once

#include <sys/types.h>
#include <filesystem>
#include <string>
#include <vector>

namespace weft::test {

using Words = std::vector<std::string>;

inline Words operator+(Words a, const Words& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

/// Splits a line at its spaces.
Words words(const std::string& line);

std::string read_text(const std::filesystem::path& path);
void write_text(const std::filesystem::path& path, const std::string& text);

/// A temporary folder. The destructor removes it with its content.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

  /// Every file and folder below it with its content, to compare before and after.
  [[nodiscard]] std::string snapshot() const;

 private:
  std::filesystem::path path_;
};

struct Outcome {
  int status = 0;  ///< Minus the signal's number, if one ended the program.
  std::string out, err;
  bool timed_out = false;
  long peak_kib = 0;  ///< The most resident memory of the program, or of any one of its children.
};

class Process {
 public:
  /// `environment` adds entries of the form NAME=VALUE.
  Process(const Words& command, const std::filesystem::path& folder, const Words& environment = {});

  void signal(int number) const;
  [[nodiscard]] std::string err_so_far() const { return read_text(streams_ / "err"); }

  /// Waits for the program, and ends it if it takes longer than `seconds`.
  [[nodiscard]] Outcome wait(double seconds = 3600) const;

 private:
  Scratch streams_;
  pid_t id_ = 0;
};

}  // namespace weft::test
