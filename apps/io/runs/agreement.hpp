// Ranks with different jobs would hang, overrun each other's buffers or give a wrong answer, so a
// program compares the job before it starts. Every rank makes the same calls, and all throw
// InputError if one differs. `what` names the thing compared.
#pragma once

#include <weft/communicator.hpp>
#include <weft/data.hpp>

#include <string>

namespace weft::cli {

/// The first call, which ranks that go on to do nothing together make too. `task` is an operation's
/// name, or a flag such as --help.
void agree_on_task(Communicator& ranks, const std::string& task);

void agree_on_value(Communicator& ranks, const std::string& what, const Value& value);

/// Names the first that differs.
void agree_on_options(Communicator& ranks, const Options& options);

/// Shapes, types, attributes and every element. An array that is mapped from a file is read a piece
/// at a time, so no rank holds the whole of it.
void agree_on_data(Communicator& ranks, const std::string& what, const Data& data,
                   bool is_mapped = false);

}  // namespace weft::cli
