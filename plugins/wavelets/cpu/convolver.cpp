#include <wavelets/cpu/convolver.hpp>

#include <wavelets/filters/filter.hpp>

#include <algorithm>
#include <atomic>

namespace weft::wavelets::cpu {
namespace {

/// Copies these samples of a signal into a block.
template <class T>
void load_block(const Stretch& stretch, Index signal, Interval samples, T* block) {
  const Interval present = samples & stretch.held;
  const T* const from = static_cast<const T*>(stretch.input) +
                        2 * (signal * stretch.held.size() + present.begin - stretch.held.begin);
  T* const start = std::fill_n(block, 2 * (present.begin - samples.begin), T{0});
  std::fill(std::copy_n(from, 2 * present.size(), start), block + 2 * samples.size(), T{0});
}

/// Stores `count` results, of which the first is at `from` and goes to `place`.
template <class T>
void store_results(const Stretch& stretch, const T* from, Index place, Index count) {
  T* const to = static_cast<T*>(stretch.output) + (stretch.is_complex ? 2 : 1) * place;
  const Index step = stretch.step;
  const Index inner = stretch.inner;
  if (step == 1 && inner == 1 && stretch.is_complex) {
    std::copy_n(from, 2 * count, to);
  } else if (step == 1 && inner == 1) {
    for (Index i = 0; i < count; ++i) to[i] = from[2 * i];
  } else if (stretch.is_complex) {
    for (Index i = 0; i < count; ++i) std::copy_n(from + 2 * i * step, 2, to + 2 * i * inner);
  } else {
    for (Index i = 0; i < count; ++i) to[i * inner] = from[2 * i * step];
  }
}

}  // namespace

template <class T, class Work>
void BlockConvolver::run_tasks(Scratch scratch, Index length, Index blocks, Index tasks,
                               const Work& work) {
  const auto threads = lesser<Index>(ex_.team().size(), tasks);
  const Index each = 2 * length * blocks;
  const Buffer<T> memory(scratch.arena, threads * each);
  if (scratch.is_dry_run) return;
  std::unique_ptr<Fft<T>>& fft = std::get<Ffts<T>>(ffts_)[length];
  if (!fft) fft = Fft<T>::with(ex_.simd(), length);
  std::atomic<Index> next_task = 0;
  ex_.team().run(threads, [&](Index thread) {
    for (Index task = next_task++; task < tasks; task = next_task++)
      work(*fft, task, memory.data() + thread * each);
  });
}

void BlockConvolver::prepare(Scratch scratch, const Tensor& filters, bool are_taps) {
  const Index length = filters.shape(1);
  visit_float_type(filters.as_real().dtype(), [&]<class T>(T) {
    run_tasks<T>(scratch, length, 1, filters.shape(0), [&](const Fft<T>& fft, Index i, T* spare) {
      T* const filter = reinterpret_cast<T*>(filters.bytes()) + 2 * length * i;
      are_taps ? fft.forward(filter, spare) : fft.reorder(filter, spare);
    });
  });
}

// If there are too few blocks to keep the threads busy, several share one, and each transforms it.
void BlockConvolver::convolve(Scratch scratch, const Tensor& filters, const Blocking& blocking,
                              const Stretch& stretch) {
  const Index length = blocking.length;
  const Index per_signal = ceil_div(stretch.samples, blocking.hop);
  const Index blocks = stretch.signals * per_signal;
  const Index shares = lesser(ceil_div(4 * Index{ex_.team().size()} - 3, blocks), filters.shape(0));
  visit_float_type(filters.as_real().dtype(), [&]<class T>(T) {
    const T* const responses = reinterpret_cast<const T*>(filters.bytes());
    run_tasks<T>(scratch, length, 3, blocks * shares, [&](const Fft<T>& fft, Index task, T* own) {
      const Index signal = task / shares % stretch.signals;
      const Index start = task / shares / stretch.signals * blocking.hop;
      const Interval columns = stretch.columns_in({start, start + blocking.hop});
      if (columns.empty()) return;
      T* const spectrum = own;
      T* const results = own + 2 * length;
      T* const spare = own + 4 * length;
      const Interval samples = Interval{0, length}.shifted(start - blocking.margin);
      load_block(stretch, signal, samples, spectrum);
      fft.forward(spectrum, spare);
      const Index first = stretch.first + columns.begin * stretch.step - samples.begin;
      const Interval some = Interval{0, filters.shape(0)}.part(task % shares, shares);
      for (Index filter = some.begin; filter < some.end; ++filter) {
        fft.inverse_of_product(spectrum, responses + 2 * length * filter, results, spare);
        store_results(stretch, results + 2 * first, stretch.place(filter, signal, columns.begin),
                      columns.size());
      }
    });
  });
}

}  // namespace weft::wavelets::cpu
