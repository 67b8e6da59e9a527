// Reads the parts of a checkpoint, and refuses any that is missing or has the wrong type.
#pragma once

#include <weft/data.hpp>

#include <span>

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

inline Tensor stored_array(const Data& checkpoint, const char* name) {
  const Tensor array = checkpoint.array(name);
  if (!array) refuse_checkpoint(name);
  return array;
}

/// The attribute that gives the version of an operation's own state.
inline constexpr const char* state_version_key = "state-version";

/// Empty if the checkpoint has no array of that name.
inline std::span<const float> stored_floats(const Data& checkpoint, const char* name) {
  const Tensor array = checkpoint.array(name);
  if (!array) return {};
  if (array.ndim() != 1 || !array.holds<float>() || !array.is_dense()) refuse_checkpoint(name);
  return {array.data<float>(), static_cast<std::size_t>(array.size())};
}

inline void check_state_version(const Data& checkpoint, Index known) {
  if (stored_item<Index>(checkpoint, state_version_key) != known)
    throw InputError("the checkpoint is from a later Weft; use that one");
}

}  // namespace weft
