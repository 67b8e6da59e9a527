#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>

int main(int argc, char** argv) {
  // On a slow machine, a short run would otherwise log its progress among the lines that tests
  // check.
  setenv("WEFT_LOG_SECONDS", "0", 1);
  setenv("XDG_DATA_HOME", "/dev/null", 1);  // Hides the plugins that the user has installed.
  return doctest::Context(argc, argv).run();
}
