// A heavy library that is loaded when it is first needed, so that nothing else waits for it.
#pragma once

#include <weft/error.hpp>

#include <dlfcn.h>
#include <string>
#include <vector>

/// The function `name` of a Library, with the type that its header declares.
#define WEFT_FUNCTION(library, name) (library).function<decltype(name)>(#name)

namespace weft {

/// The library is never unloaded.
class Library {
 public:
  /// Opens the first of `files` that loads. Distributions give one library different names.
  explicit Library(const std::vector<std::string>& files) {
    for (const std::string& file : files) {
      handle_ = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
      if (handle_ != nullptr) return;
      if (reason_.empty()) reason_ = dlerror();
    }
  }

  explicit operator bool() const { return handle_ != nullptr; }

  /// Why the first file could not be loaded.
  [[nodiscard]] const std::string& reason() const { return reason_; }

  /// Null if neither the library nor its dependencies have that symbol.
  template <class Function>
  [[nodiscard]] Function* find(const char* name) const {
    return handle_ != nullptr ? reinterpret_cast<Function*>(dlsym(handle_, name)) : nullptr;
  }

  template <class Function>
  [[nodiscard]] Function* function(const char* name) const {
    auto* found = find<Function>(name);
    if (found == nullptr) throw Error(concat("the library that should have ", name, " lacks it"));
    return found;
  }

 private:
  void* handle_ = nullptr;
  std::string reason_;
};

}  // namespace weft
