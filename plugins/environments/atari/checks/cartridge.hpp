// A small game of Weft's own, so that `atari` can be checked and timed without a ROM.
#pragma once

#include <weft/value.hpp>

#include "check/support/process.hpp"

namespace weft::test {

/// The cartridge, in a temporary file.
class CheckCartridge {
 public:
  CheckCartridge();

  [[nodiscard]] std::string path() const { return folder_ / "check.bin"; }

  /// The options of `atari` for it, with a single start state, and then `more`.
  [[nodiscard]] Options options(const Options& more = {}) const;

 private:
  Scratch folder_;
};

}  // namespace weft::test
