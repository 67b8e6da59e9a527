// An input that shows whether an operation writes to it, or reads outside it.
#pragma once

#include <sys/mman.h>
#include <unistd.h>
#include <cstring>

#include "check/case.hpp"
#include "check/support/raster.hpp"

namespace weft::conformance {

/// How an input lies in memory.
struct Layout {
  int canary = 0;  ///< The byte round the input. If it is even, the input ends at a guard page.
  bool is_strided = false;  ///< Bottom row first, with canaries after every element.
};

/// A read-only copy of a raster, with canaries on one side and a guard page on the other. Any
/// write ends the process, and so does a read past the end that touches that page. A read of the
/// canaries shows when their value is changed.
class GuardedInput {
 public:
  GuardedInput(const test::Raster& raster, Layout layout) {
    const test::Packed packed(raster);
    const Tensor tensor = packed.tensor();
    const Index page = sysconf(_SC_PAGESIZE);
    const Index bytes = tensor.shape(0) * tensor.row_bytes() * (layout.is_strided ? 2 : 1);
    const Index open = (bytes / page + 2) * page;
    mapped_ = open + 2 * page;
    start_ = static_cast<std::byte*>(
        mmap(nullptr, mapped_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    expect(start_ != MAP_FAILED, "there is no memory for an input");
    std::byte* inside = start_ + page;
    mprotect(inside, open, PROT_READ | PROT_WRITE);
    std::memset(inside, layout.canary, open);
    std::byte* data = layout.canary % 2 == 0 ? inside + open - bytes : inside;
    if (layout.is_strided) {
      view_ = spread(tensor, data);
    } else {
      pack(tensor, data);
      view_ = Tensor(data, tensor.dtype(), tensor.shape());
    }
    mprotect(inside, open, PROT_READ);
  }
  GuardedInput(const GuardedInput&) = delete;
  GuardedInput& operator=(const GuardedInput&) = delete;
  ~GuardedInput() { munmap(start_, mapped_); }

  [[nodiscard]] const Tensor& view() const { return view_; }

 private:
  static Tensor spread(const Tensor& dense, std::byte* to) {
    const Index element = dense.dtype().bits / 8;
    const Index row = dense.row_bytes();
    weft_tensor view = dense.raw();
    std::byte* top = to + 2 * row * (dense.shape(0) - 1);
    view.data = top;
    for (int axis = 0; axis < view.ndim; ++axis) view.strides[axis] *= axis == 0 ? -2 : 2;
    for (Index y = 0; y < dense.shape(0); ++y) {
      for (Index at = 0; at < row; at += element) {
        std::memcpy(top - 2 * row * y + 2 * at, dense.bytes() + row * y + at, element);
      }
    }
    return Tensor(view);
  }

  std::byte* start_;
  Index mapped_;
  Tensor view_;
};

}  // namespace weft::conformance
