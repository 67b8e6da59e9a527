// Where this build's files are. Only paths.cpp is compiled with these strings, so the other test
// sources compile to the same objects in every clone, and ccache can share them.
#pragma once

#include <string>

namespace weft::paths {

struct Configured {
  const char *source, *build, *plugins, *test_plugins, *emulated, *mpiexec;
};
/// Plain pointers are set before any constructor runs, so a test's constants can use them.
extern const Configured configured;

inline const std::string source = configured.source;
inline const std::string build = configured.build;
inline const std::string plugins = configured.plugins;
inline const std::string test_plugins = configured.test_plugins;  ///< Built from tests/fixtures.
inline const std::string emulated = configured.emulated;  ///< The emulated family's plugins.
inline const std::string mpiexec = configured.mpiexec;    ///< With its options.

}  // namespace weft::paths
