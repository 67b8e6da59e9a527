// Checks that all ranks have the same job. Ranks with different jobs would hang, overrun each
// other's buffers or give a wrong answer. Every rank makes the same calls, and all throw InputError
// if one differs. `what` names the thing that is compared.
#pragma once

#include <weft/communicator.hpp>
#include <weft/data.hpp>

#include <string>

namespace weft::io {

/// Every rank must call this first, even one that only prints help. `task` is an operation's name,
/// or a flag such as --help.
void agree_on_task(Communicator& ranks, const std::string& task);

void agree_on_value(Communicator& ranks, const std::string& what, const Value& value);

/// The error names the first option that differs.
void agree_on_options(Communicator& ranks, const Options& options);

/// Compares shapes, types, attributes and every element. An array that is mapped from a file is
/// read a piece at a time, so that no rank holds all of it.
void agree_on_data(Communicator& ranks, const std::string& what, const Data& data,
                   bool is_mapped = false);

/// Gives every rank the value that rank 0 passes, for a choice that only rank 0 can make.
bool rank_0_value(Communicator& ranks, bool answer);

}  // namespace weft::io
