// A ring buffer of the rows under a filter's window, as the window moves down an axis.
#pragma once

#include <wavelets/cpu/pass_context.hpp>

#include <limits>
#include <vector>

namespace weft::wavelets::cpu {

template <class T>
class RingBuffer {
 public:
  /// With a row size of 0 it stores no rows, and only points to the caller's.
  RingBuffer(const PassContext<T>& pass, Index row_size)
      : memory_(pass.arena, pass.filter.length + spares, row_size), window_(pass.filter.length) {}

  void reset() { first_ = nowhere; }

  /// Rows `first` to `first + F - 1`. For each that the last window lacked, `make(i, memory)`
  /// returns where row i is, which may be in that memory.
  template <class Make>
  const T* const* window(Index first, const Make& make) {
    const Index length = std::ssize(window_);
    const Index moved = first >= first_ ? lesser(first - first_, length) : length;
    for (Index j = 0; j < length; ++j) {
      window_[j] = j + moved < length ? window_[j + moved]
                                      : make(first + j, memory_[modulo(first + j, length)]);
    }
    first_ = first;
    return window_.data();
  }

  /// The window of coefficient k, with the boundary extension. `make` is asked only for rows inside
  /// the signal.
  template <class Make>
  const T* const* extended_window(const Axis& axis, Index k, Index row_size, const Make& make) {
    return window(2 * k - axis.left_reach, [&](Index i, T* memory) -> const T* {
      const Extension extension = axis.sample(i);
      if (extension.is_copy()) return make(extension.index, memory);
      T* const spare = memory_[std::ssize(window_)];
      extension.evaluate([&](Index row) { return make(row, spare); }, row_size, memory);
      return memory;
    });
  }

 private:
  static constexpr Index spares = 1;
  static constexpr Index nowhere = std::numeric_limits<Index>::max();

  ScratchRows<T> memory_;
  std::vector<const T*> window_;
  Index first_ = nowhere;
};

}  // namespace weft::wavelets::cpu
