// A note among a batch's records that says what its pattern was.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace weft::io {

struct PatternNote {
  std::string step;            ///< Empty for an operation on its own.
  std::string input;           ///< The option that was the pattern.
  std::filesystem::path root;  ///< The folder that {dir} starts from.

  /// `folder` is the one that all outputs share. Nothing if it has no note that can be read.
  static std::optional<PatternNote> read(const std::filesystem::path& folder);
  /// A batch does without a note that cannot be written.
  void write(const std::filesystem::path& folder) const;
};

}  // namespace weft::io
