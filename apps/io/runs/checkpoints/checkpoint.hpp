// An operation's state as a file. docs/flip.md has the format.
#pragma once

#include "runs/folders/folder.hpp"

namespace weft::cli {

struct Checkpoint {
  static constexpr const char* file_name = "checkpoint.safetensors";

  std::string operation;
  Index frame = 0;
  std::string options{};  ///< The run's, as JSON. Release 1.0 stored none.
  Data state{};
  std::string stored_checksum{};  ///< Of one that has been read.
  std::shared_ptr<const void> storage{};

  /// For these two, each rank has its own rows of the arrays.
  [[nodiscard]] SharedFile file(Communicator& ranks) const;
  [[nodiscard]] std::string checksum(Communicator& ranks) const;

  /// Each rank gets all of the arrays, mapped. Throws InputError with the cause, also if it is from
  /// another operation than `wanted`.
  static Checkpoint read(const std::filesystem::path& path, const std::string& wanted,
                         Communicator& ranks);

  /// The same without a check of the arrays, for a caller that wants only the rest.
  static Checkpoint open(const std::filesystem::path& path, const std::string& wanted);
};

}  // namespace weft::cli
