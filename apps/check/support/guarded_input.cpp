#include "check/support/guarded_input.hpp"

#include <sys/mman.h>
#include <unistd.h>
#include <cstring>

#include "check/support/array.hpp"

namespace weft::test {
namespace {

Shape strides_for(const Shape& shape, Strides kind) {
  const int axes = static_cast<int>(shape.size());
  Shape strides(axes);
  Index stride = kind == Strides::gaps || kind == Strides::flipped ? 2 : 1;
  for (int turn = 0; turn < axes; ++turn) {
    const int axis = kind == Strides::transposed ? turn : axes - 1 - turn;
    if (kind == Strides::padded && axis == 0) stride += 3;
    const bool is_backwards = kind == Strides::reversed || (kind == Strides::flipped && axis == 0);
    strides[axis] = is_backwards ? -stride : stride;
    stride *= shape[axis];
  }
  return strides;
}

}  // namespace

GuardedInput::GuardedInput(const Tensor& dense, Layout layout) {
  const Shape shape = dense.shape();
  const Shape strides = strides_for(shape, layout.strides);
  const Index element = dense.dtype().bits / 8;
  Index bytes = element;
  Index first = 0;  // The offset of the element whose indices are all 0.
  for (std::size_t axis = 0; axis < shape.size() && dense.size() > 0; ++axis) {
    const Index reach = (shape[axis] - 1) * strides[axis] * element;
    bytes += std::abs(reach);
    first += std::max<Index>(-reach, 0);
  }

  const Index page = sysconf(_SC_PAGESIZE);
  const Index open = (bytes / page + 2) * page;
  mapped_ = open + 2 * page;
  start_ = static_cast<std::byte*>(
      mmap(nullptr, mapped_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (start_ == MAP_FAILED) throw Error("there is no memory for an input");
  std::byte* inside = start_ + page;
  mprotect(inside, open, PROT_READ | PROT_WRITE);
  std::memset(inside, layout.canary, open);
  std::byte* data = (layout.canary % 2 == 0 ? inside + open - bytes : inside) + first;
  view_ = Tensor(data, dense.dtype(), shape, strides);
  if (layout.strides == Strides::dense) {
    pack(dense, data);
  } else {
    for (Index i = 0; const Index offset : offsets_in(view_))
      std::memcpy(data + offset * element, dense.bytes() + i++ * element, element);
  }
  if (!layout.is_writable) mprotect(inside, open, PROT_READ);
}

GuardedInput::~GuardedInput() { munmap(start_, mapped_); }

}  // namespace weft::test
