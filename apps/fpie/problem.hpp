// The problem exactly as fpie poses it.
#pragma once

#include <cstdint>
#include <vector>

#include "command.hpp"
#include "files/files.hpp"

namespace weft::fpie {

// These throw InputError where fpie would crash, wrap around, or carry on with something other than
// was asked for.

/// Prints fpie's line, and returns false, if the source or the target is missing.
bool inputs_exist(const Command& command, Communicator& ranks);

/// fpie's pictures have three channels of 8 bits. `name` is for messages.
formats::OwnedData as_picture(formats::OwnedData picture, const char* name);
formats::OwnedData read_source(const Command& command);
formats::OwnedData read_target(const Command& command);

/// Refuses an output that names no image format, or is an input that it would spoil.
void check_output(const Command& command);

/// As with fpie, the extension decides whether the picture is grey.
void write_picture(const formats::OutputFile& output, const Data& picture);

class Problem {
 public:
  /// Reads the mask.
  Problem(const Command& command, formats::OwnedData source, formats::OwnedData target);

  /// Takes other pictures for the same mask.
  void replace(const Command& command, formats::OwnedData source, formats::OwnedData target);

  void bind(Operation& poisson) const;

  /// What fpie calls its variables: for `equ` the unknowns and a dummy, for `grid` the whole crop.
  [[nodiscard]] Index variables(const Command& command) const;

 private:
  void select(const Tensor& mask);
  void check_crop(const Tensor& image, const char* name, char digit, Index row, Index column) const;

  formats::OwnedData source_, target_;
  Index height_ = 0, width_ = 0;  // The mask's size.
  std::vector<std::uint8_t> selected_;
  Index unknowns_ = 0;
  Index top_ = 0, bottom_ = 0, left_ = 0, right_ = 0;  // The crop, both ends included.
};

}  // namespace weft::fpie
