// The problem exactly as fpie poses it.
#pragma once

#include <cstdint>
#include <vector>

#include "command.hpp"
#include "samples/array.hpp"

namespace weft::fpie {

class Problem {
 public:
  /// Reads the three files. Throws InputError where fpie would crash, wrap around, or carry on with
  /// something other than was asked for.
  explicit Problem(const Command& command);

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
