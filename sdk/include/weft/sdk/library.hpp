// A heavy library that is loaded when it is first needed, so that nothing else waits for it.
#pragma once

#include <weft/error.hpp>

#include <dlfcn.h>
#include <string>

/// The function `name` of a Library, with the type that its header declares.
#define WEFT_FUNCTION(library, name) (library).function<decltype(name)>(#name)

namespace weft {

/// Never unloaded.
class Library {
 public:
  explicit Library(const std::string& file) : handle_(dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) reason_ = dlerror();
  }

  explicit operator bool() const { return handle_ != nullptr; }

  /// Why it could not be loaded.
  [[nodiscard]] const std::string& reason() const { return reason_; }

  /// Null if neither it nor a library that it needs has that.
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
  void* handle_;
  std::string reason_;
};

}  // namespace weft
