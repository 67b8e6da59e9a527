// An operation's state as a file. docs/flip.md has the format.
#pragma once

#include "folder.hpp"

namespace weft::cli {

struct Checkpoint {
  static constexpr const char* file_name = "checkpoint.safetensors";

  std::string operation;
  Index frame = 0;
  Data state;
  std::shared_ptr<const void> storage{};

  /// Each rank has its own rows of the arrays.
  [[nodiscard]] SharedFile file(Communicator& ranks) const;

  /// Each rank gets all of the arrays, mapped. Throws InputError with the cause.
  static Checkpoint read(const std::filesystem::path& path, Communicator& ranks);
};

}  // namespace weft::cli
