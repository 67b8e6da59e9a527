#include "support/paths.hpp"

constinit const weft::paths::Configured weft::paths::configured{
    WEFT_SOURCE_DIR,      WEFT_BINARY_DIR,   WEFT_PLUGIN_DIR,
    WEFT_TEST_PLUGIN_DIR, WEFT_EMULATED_DIR, WEFT_MPIEXEC};
