// An input that shows whether an operation writes to it, reads outside it, or ignores its strides.
#pragma once

#include <weft/tensor.hpp>

#include <cstdint>

namespace weft::test {

enum class Strides : std::uint8_t {
  dense,
  padded,      ///< With a gap after each row.
  gaps,        ///< With a gap after each element.
  transposed,  ///< In column-major order.
  flipped,     ///< The last row first, with a gap after each element.
  reversed,    ///< Backwards along every axis.
};

/// How an input lies in memory.
struct Layout {
  int canary = 0;  ///< The byte round the input. If it is even, the input ends at a guard page.
  Strides strides = Strides::dense;
  bool is_writable = false;
};

/// A copy of a tensor, with canaries on one side and in its gaps, and a guard page on the other
/// side. A read that touches that page ends the process, and so does a write unless the layout
/// allows it. A read of the canaries shows when their value is changed.
class GuardedInput {
 public:
  GuardedInput(const Tensor& dense, Layout layout);
  GuardedInput(const GuardedInput&) = delete;
  GuardedInput& operator=(const GuardedInput&) = delete;
  ~GuardedInput();

  [[nodiscard]] const Tensor& view() const { return view_; }

 private:
  std::byte* start_;
  Index mapped_;
  Tensor view_;
};

}  // namespace weft::test
