// The flags that settle what a file does not say, such as which page is meant or a sound's rate.
#pragma once

#include "formats/file_options.hpp"
#include "runs/options/settings.hpp"

namespace weft::io {

/// An operation takes clips if it maps pictures to a picture. This is that output, or null.
const PortInfo* clip_output(const OperationInfo& operation);
inline bool takes_clips(const OperationInfo& operation) {
  return clip_output(operation) != nullptr;
}

/// The flags that apply to the operation's ports, renamed if the operation has the same names.
std::vector<OptionInfo> file_flags(const OperationInfo& operation);

/// Reads those flags from resolved settings. Throws InputError if their values contradict each
/// other.
formats::FileOptions file_options_from(const OperationInfo& operation, const Settings& settings);

/// The same from options that have the flags' names, for no operation in particular.
formats::FileOptions file_options_from(const Options& options);

}  // namespace weft::io
