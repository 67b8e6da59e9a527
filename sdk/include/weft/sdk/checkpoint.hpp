// Reading a checkpoint, and trusting none of it.
#pragma once

#include <weft/data.hpp>

namespace weft {

[[noreturn]] inline void refuse_checkpoint(const std::string& part) {
  throw InputError(
      concat("the checkpoint's '", part, "' is missing or damaged; run again without --resume"));
}

template <class T>
const T& stored_item(const Data& checkpoint, const char* name) {
  const T* found = find_item<T>(checkpoint.attributes, name);
  if (found == nullptr) refuse_checkpoint(name);
  return *found;
}

/// Of the attribute `state-version`, which is the operation's own.
inline void check_state_version(const Data& checkpoint, Index known) {
  if (stored_item<Index>(checkpoint, "state-version") != known)
    throw InputError("the checkpoint is from a later Weft; use that one");
}

}  // namespace weft
