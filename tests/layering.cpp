// The source tree keeps its shape. Includes point one way: hosts -> io -> core <- sdk <- plugins.
#include <weft/error.hpp>

#include <algorithm>
#include <fstream>

#include "check/support/process.hpp"
#include "support/checks.hpp"
#include "support/paths.hpp"

using namespace weft;
using namespace weft::test;

namespace {

const std::filesystem::path source_tree = paths::source;

/// The files and folders below a top-level folder, relative to the source tree.
Words entries_below(const std::string& top) {
  Words entries;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_tree / top)) {
    const std::string path = entry.path().lexically_relative(source_tree);
    if (path.find("/.") == std::string::npos && path.find("__pycache__") == std::string::npos)
      entries.push_back(path);
  }
  return entries;
}

/// The first two parts of a path, such as plugins/flip.
std::string component_of(const std::string& path) {
  return path.substr(0, path.find('/', path.find('/') + 1));
}

/// A tool's checks/ folder is part of `weft check`, and not of the plugin.
bool is_check(const std::string& path) {
  return path.starts_with("plugins/") && path.find("/checks/") != std::string::npos;
}

/// `header` is a path in the source tree, or else the name of a header of another library.
bool may_include(const std::string& file, const std::string& header) {
  const auto is_in = [&](const char* folder) { return header.starts_with(folder); };
  // Only the family `emulated`, which is never installed, takes the branch with this include.
  const bool is_for_gpus = file.ends_with(".cuh");
  if (is_for_gpus && is_in("tests/emulator/")) return true;
  if (is_in("tests/")) return false;
  if (file.starts_with("sdk/examples/") && is_in("apps/io/")) return true;
  const bool is_own = component_of(file) == component_of(header);
  if (is_check(file)) {
    return is_in("plugins/") ? is_own && is_check(header) : !is_in("sdk/");
  }
  if (file.starts_with("plugins/") || file.starts_with("sdk/")) {
    return is_in("plugins/") ? is_own && !is_check(header)
                             : !is_in("apps/") && !is_in("boost/") && !is_in("opencv2/");
  }
  if (is_in("sdk/")) return false;
  if (file.starts_with("core/")) return !is_in("apps/") && !is_in("plugins/");
  if (file.starts_with("apps/bench/") && (is_check(header) || is_in("apps/check/"))) return true;
  if (is_in("apps/common/")) return !file.starts_with("apps/io/");  // The hosts share it.
  return is_in("apps/") ? is_own || is_in("apps/io/") : !is_in("plugins/");
}

/// The path in the source tree of a header that `file` includes, or else the header's name.
std::string locate_header(const std::filesystem::path& file, const std::string& name) {
  for (const std::filesystem::path root :
       Words{file.parent_path(), "core/include", "sdk/include", "sdk", "plugins", "apps",
             "apps/io/include", "apps/io", "tests", "."}) {
    if (is_regular_file(source_tree / root / name)) return (root / name).lexically_normal();
  }
  return name;
}

}  // namespace

TEST_SUITE_BEGIN("layering");

TEST_CASE("the rule refuses each kind of wrong include") {
  CHECK_FALSE(may_include("core/src/a.cpp", "sdk/include/weft/sdk/plugin.hpp"));
  CHECK_FALSE(may_include("sdk/src/a.cpp", "plugins/flip/a.hpp"));
  CHECK_FALSE(may_include("plugins/flip/a.cpp", "plugins/poisson/a.hpp"));
  CHECK_FALSE(may_include("plugins/flip/a.cpp", "plugins/flip/checks/a.hpp"));
  CHECK_FALSE(may_include("plugins/flip/checks/a.cpp", "plugins/flip/a.hpp"));
  CHECK_FALSE(may_include("plugins/flip/a.cpp", "boost/dll.hpp"));
  CHECK_FALSE(may_include("apps/io/a.cpp", "apps/weft/a.hpp"));
  CHECK_FALSE(may_include("apps/io/a.cpp", "apps/common/a.hpp"));
  CHECK_FALSE(may_include("apps/check/a.cpp", "tests/support/a.hpp"));
  CHECK(locate_header("plugins/flip/a.cpp", "weft/sdk/plugin.hpp").starts_with("sdk/include/"));
}

TEST_CASE("includes point one way") {
  Words wrong;
  int includes = 0;
  for (const std::string& file : entries_below("core") + entries_below("sdk") +
                                     entries_below("plugins") + entries_below("apps")) {
    std::ifstream text(source_tree / file);
    for (std::string line; std::getline(text, line);) {
      if (!line.starts_with("#include ")) continue;
      ++includes;
      const std::size_t start = line.find_first_of("\"<") + 1;
      const std::string name = line.substr(start, line.find_first_of("\">", start) - start);
      if (!may_include(file, locate_header(file, name))) wrong.push_back(concat(file, ": ", name));
    }
  }
  CHECK(includes > 1000);
  CHECK(join(wrong, "\n") == "");
}

TEST_CASE("no folder lists more than 20 entries") {
  Words parents;
  for (const char* top : {"core", "sdk", "plugins", "apps", "tests"}) {
    for (const std::string& path : entries_below(top)) {
      parents.push_back(path.substr(0, path.rfind('/')));
    }
  }
  std::sort(parents.begin(), parents.end());
  Words crowded;
  for (std::size_t i = 20; i < parents.size(); ++i) {
    if (parents[i] == parents[i - 20] && (crowded.empty() || crowded.back() != parents[i]))
      crowded.push_back(parents[i]);
  }
  CHECK(join(crowded) == "");
}
