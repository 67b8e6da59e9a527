// Keeps an output valid after later runs of its operation.
#pragma once

#include <weft/operation.hpp>

#include <memory>
#include <string>
#include <vector>

namespace weft {

/// Data that shares the ownership of the memory that it views.
struct KeptData : Data {
  std::vector<std::shared_ptr<const void>> memory;
};

/// An output that stays valid and unchanged after later runs, and after the operation is destroyed.
/// A tensor that the operation allocated through the host is not copied; any other is, and one on
/// a GPU is downloaded. Throws InputError for an output that was not made.
KeptData keep(Operation& operation, const std::string& port);

/// Replaces the tensors that lie on the operation's GPU by copies in host memory. Throws InputError
/// if there are some, and the operation runs on no GPU.
void download(const Operation& operation, KeptData& data);

}  // namespace weft
