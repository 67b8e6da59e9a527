// weft-index LIBRARY [DEVICE_FILE...]: writes a plugin's index. The build runs it after it has
// linked the library.
#include <weft/plugin_library.hpp>

#include <cstdio>
#include <exception>

int main(int argc, char** argv) {
  if (argc < 2) {
    std::fputs("Usage: weft-index LIBRARY.so [DEVICE_FILE...]\n", stderr);
    return 2;
  }
  try {
    std::filesystem::remove(weft::index_path(argv[1]));
    weft::PluginIndex index = weft::PluginLibrary(argv[1]).index();
    index.device_files.assign(argv + 2, argv + argc);
    weft::write_index(argv[1], index);
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "%s gets no index: %s\n", argv[1], failure.what());
    return 1;
  }
  return 0;
}
