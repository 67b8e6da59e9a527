// Implements Convolver on any executor. Many blocks go through each launch together.
#pragma once

#include <wavelets/kernels/convolver.hpp>
#include <wavelets/kernels/stockham.hpp>

namespace weft::wavelets {
namespace fourier {

/// Some of a stretch's blocks, which are numbered through all its signals.
struct Blocks {
  Stretch stretch;
  Blocking blocking;
  Index per_signal;
  Interval all;

  [[nodiscard]] WEFT_KERNEL Index signal(Index i) const { return (all.begin + i) / per_signal; }

  /// The sample of the block's first result.
  [[nodiscard]] WEFT_KERNEL Index start(Index i) const {
    return (all.begin + i) % per_signal * blocking.hop;
  }
};

template <class T>
struct LoadBlocks {
  static constexpr bool baseline_only = true;

  Blocks blocks;
  Complex<T>* to;

  WEFT_KERNEL void operator()(Index x, Index block, Index /*plane*/) const {
    const Interval held = blocks.stretch.held;
    const Index n = blocks.start(block) - blocks.blocking.margin + x;
    const auto* input = static_cast<const Complex<T>*>(blocks.stretch.input);
    to[block * blocks.blocking.length + x] =
        held.contains(n) ? input[blocks.signal(block) * held.size() + n - held.begin]
                         : Complex<T>{0, 0};
  }
};

template <class T>
struct MultiplySpectra {
  static constexpr bool baseline_only = true;

  const Complex<T>*spectra, *responses;
  Complex<T>* products;
  Index length, blocks;

  WEFT_KERNEL void operator()(Index k, Index block, Index filter) const {
    products[(filter * blocks + block) * length + k] =
        spectra[block * length + k] * responses[filter * length + k];
  }
};

template <class T>
struct StoreResults {
  static constexpr bool baseline_only = true;

  Blocks blocks;
  const Complex<T>* results;

  WEFT_KERNEL void operator()(Index x, Index block, Index filter) const {
    const Stretch& stretch = blocks.stretch;
    const Index start = blocks.start(block);
    const Interval columns = stretch.columns_in({start, start + blocks.blocking.hop});
    if (x >= columns.size()) return;
    const Index column = columns.begin + x;
    const Index n = stretch.first + column * stretch.step - start + blocks.blocking.margin;
    const Complex<T> result =
        results[(filter * blocks.all.size() + block) * blocks.blocking.length + n];
    const Index place = stretch.place(filter, blocks.signal(block), column);
    if (stretch.is_complex) {
      static_cast<Complex<T>*>(stretch.output)[place] = result;
    } else {
      static_cast<T*>(stretch.output)[place] = result.re;
    }
  }
};

/// Stands for a vendor's library on an executor that has none.
struct NoLibrary {
  template <class Ex>
  NoLibrary(const Ex& /*ex*/, Arena& /*arena*/) {}

  static bool try_transform(const Tensor& /*rows*/, bool /*is_inverse*/) { return false; }
};

}  // namespace fourier

template <Executor Ex, class Library = fourier::NoLibrary>
class ConvolverOn final : public Convolver {
 public:
  explicit ConvolverOn(Ex& ex) : ex_(ex), library_(ex, ex.arena()) {}

  void prepare(Scratch scratch, const Tensor& filters, bool are_taps) override {
    if (are_taps) transform(scratch, filters, false);
  }

  void convolve(Scratch scratch, const Tensor& filters, const Blocking& blocking,
                const Stretch& stretch) override {
    const Index per_signal = ceil_div(stretch.samples, blocking.hop);
    const Index count = stretch.signals * per_signal;
    const auto at_once = greater<Index>(most_products / filters.size(), 1);
    for (Index first = 0; first < count; first += at_once) {
      const Interval some{first, lesser(first + at_once, count)};
      const fourier::Blocks blocks{stretch, blocking, per_signal, some};
      is_single(filters) ? run<float>(scratch, filters, blocks)
                         : run<double>(scratch, filters, blocks);
    }
  }

 private:
  static constexpr Index most_products = 1 << 24;

  static bool is_single(const Tensor& complex) { return complex.dtype().bits == 64; }

  template <class T>
  static fourier::Complex<T>* values_of(const Tensor& complex) {
    return reinterpret_cast<fourier::Complex<T>*>(complex.bytes());
  }

  template <class T>
  void run(Scratch scratch, const Tensor& filters, const fourier::Blocks& blocks) {
    const Index length = blocks.blocking.length;
    const Index count = blocks.all.size();
    const Buffer<fourier::Complex<T>> spectra(scratch.arena, count * length);
    const Buffer<fourier::Complex<T>> products(scratch.arena, count * filters.size());
    const auto launch = [&](Index width, Index planes, const auto& kernel) {
      if (!scratch.is_dry_run) ex_.for_each({{0, width}, {0, count}, planes}, kernel);
    };
    launch(length, 1, fourier::LoadBlocks<T>{blocks, spectra.data()});
    transform(scratch, {spectra.data(), filters.dtype(), {count, length}}, false);
    launch(length, filters.shape(0),
           fourier::MultiplySpectra<T>{spectra.data(), values_of<T>(filters), products.data(),
                                       length, count});
    transform(scratch, {products.data(), filters.dtype(), {filters.shape(0) * count, length}},
              true);
    launch(ceil_div(blocks.blocking.hop, blocks.stretch.step), filters.shape(0),
           fourier::StoreResults<T>{blocks, products.data()});
  }

  /// A dry run counts Stockham's scratch memory in the place of the library's workspace.
  void transform(Scratch scratch, const Tensor& rows, bool is_inverse) {
    const Index count = rows.shape(0);
    const Index length = rows.shape(1);
    if (scratch.is_dry_run) {
      const Buffer<std::byte> workspace(
          scratch.arena, fourier::scratch_size(count, length) * (rows.dtype().bits / 8));
    } else if (!library_.try_transform(rows, is_inverse)) {
      is_single(rows) ? fourier::stockham(ex_, values_of<float>(rows), count, length, is_inverse)
                      : fourier::stockham(ex_, values_of<double>(rows), count, length, is_inverse);
    }
  }

  Ex& ex_;
  Library library_;
};

}  // namespace weft::wavelets
