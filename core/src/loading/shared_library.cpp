// The one file that sees Boost.DLL.
#include <weft/error.hpp>
#include <weft/system.hpp>

#include <dlfcn.h>
#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>

#include "load_guard.hpp"

namespace weft {

void* load_symbol(const std::filesystem::path& library, const char* symbol) {
  namespace dll = boost::dll;
  const auto mode = dll::load_mode::rtld_now | dll::load_mode::rtld_local |
                    static_cast<dll::load_mode::type>(RTLD_NODELETE);
  const std::filesystem::path path = std::filesystem::absolute(library);
  const LoadGuard guard(path);
  try {
    // The static initialisers run here, and not inside Boost: dlopen() is declared noexcept, so
    // only a call through a pointer lets their exceptions be caught.
    void* (*const volatile may_throw)(const char*, int) = dlopen;
    may_throw(path.c_str(), mode);
  } catch (...) {
    guard.report_thrown();
  }
  std::error_code failure;
  const dll::shared_library loaded(path, failure, mode);
  if (failure) {
    // Boost's error code is the same for every cause.
    const char* text = dlerror();
    std::string cause = text != nullptr ? text : failure.message();
    if (const std::string prefix = path.string() + ": "; cause.starts_with(prefix)) {
      cause.erase(0, prefix.size());
    }
    throw Error("it cannot be loaded: " + cause);
  }
  if (!loaded.has(symbol)) throw Error(concat("it does not export ", symbol));
  return &loaded.get<char>(symbol);
}

std::filesystem::path program_path() { return boost::dll::program_location(); }

std::filesystem::path library_folder() {
  // It is looked up once, since that takes the loader's lock.
  static const char symbol_in_library = 0;
  static const std::filesystem::path folder =
      std::filesystem::absolute(boost::dll::symbol_location(symbol_in_library)).parent_path();
  return folder;
}

}  // namespace weft
