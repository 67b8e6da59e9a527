// Convolves signals with long filters, by overlap-save: each block of a signal is transformed once,
// and its product with each filter's response is transformed back.
#pragma once

#include <weft/sdk/memory/arena.hpp>
#include <weft/sdk/range.hpp>

namespace weft::wavelets {

/// How a signal is cut into blocks. Block b starts at sample b * hop - margin, and gives the `hop`
/// results from b * hop on. No filter may reach further than the margin.
struct Blocking {
  static constexpr Index least_length = 64;

  Index length = 0;  ///< A power of two.
  Index margin = 0, hop = 0;

  bool operator==(const Blocking&) const = default;
};

/// The same stretch of several signals, and where its results go. Samples are numbered from the
/// stretch's start. The pointers are to the executor's memory.
struct Stretch {
  Index signals = 0, samples = 0;

  /// A row of complex numbers for each signal. It has the samples `held`, and all others are zero.
  const void* input = nullptr;
  Interval held;

  /// The results of the samples first, first + step and so on are kept, and make `columns` columns.
  Index first = 0, step = 1, columns = 0;

  /// Each filter's results are a dense array of (signals / inner) x columns x inner.
  void* output = nullptr;
  Index filter_stride = 0, inner = 1;
  bool is_complex = true;  ///< If not, only the real parts are stored.

  /// The columns of those samples.
  [[nodiscard]] WEFT_KERNEL Interval columns_in(Interval some) const {
    return Interval{ceil_div(greater<Index>(some.begin - first, 0), step),
                    ceil_div(greater<Index>(some.end - first, 0), step)} &
           Interval{0, columns};
  }

  /// The place of a result in the output, in elements.
  [[nodiscard]] WEFT_KERNEL Index place(Index filter, Index signal, Index column) const {
    return filter * filter_stride + (signal / inner * columns + column) * inner + signal % inner;
  }
};

class Convolver {
 public:
  /// Where scratch memory comes from. In a dry run, that is all that a call touches.
  struct Scratch {
    Arena& arena;
    bool is_dry_run;
  };

  Convolver() = default;
  Convolver(const Convolver&) = delete;
  Convolver& operator=(const Convolver&) = delete;
  virtual ~Convolver() = default;

  /// Puts filters, in place, into the form that convolve() takes. They are the rows of a dense
  /// complex matrix: taps or frequency responses, divided by the length of a row.
  virtual void prepare(Scratch scratch, const Tensor& filters, bool are_taps) = 0;

  virtual void convolve(Scratch scratch, const Tensor& filters, const Blocking& blocking,
                        const Stretch& stretch) = 0;
};

}  // namespace weft::wavelets
