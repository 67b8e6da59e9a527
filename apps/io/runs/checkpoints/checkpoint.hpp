// An operation's state as a file. docs/flip.md has the format.
#pragma once

#include "runs/folders/folder.hpp"

namespace weft::io {

struct Checkpoint {
  static constexpr const char* file_name = "checkpoint.safetensors";

  std::string operation;
  Index frame = 0;
  std::string options{};  ///< The run's options as JSON. Release 1.0 stored none.
  Data state{};
  std::string stored_checksum{};  ///< Set when a checkpoint is read.
  std::shared_ptr<const void> storage{};

  /// For these two, `state` holds this rank's rows of each array.
  [[nodiscard]] SharedFile file(Communicator& ranks) const;
  [[nodiscard]] std::string checksum(Communicator& ranks) const;

  /// Maps all of the arrays on every rank. Throws InputError if the file is damaged, or is from
  /// another operation than `wanted`.
  static Checkpoint read(const std::filesystem::path& path, const std::string& wanted,
                         Communicator& ranks);

  /// Like read(), but it does not verify the arrays. It is for a caller that needs only the
  /// options.
  static Checkpoint open(const std::filesystem::path& path, const std::string& wanted);
};

}  // namespace weft::io
