#include <wavelets/arrays/signals.hpp>

#include <algorithm>

namespace weft::wavelets {
namespace {

/// Threads take columns in multiples of this, so that they share few cache lines.
constexpr Index tile_width = 16;

/// The offsets of a sample, or of a signal, in the array that is read and in the one that is
/// written.
struct Offsets {
  Index from, to;
};

/// Copies the element at the sum of each of the outer offsets and each of the inner ones.
template <class From, class To>
void copy_product(const void* from, void* to, std::span<const Offsets> outer,
                  std::span<const Offsets> inner, double scale) {
  for (const Offsets line : outer) {
    const From* const source = static_cast<const From*>(from) + line.from;
    To* const destination = static_cast<To*>(to) + line.to;
    for (const Offsets at : inner)
      destination[at.to] = static_cast<To>(static_cast<double>(source[at.from]) * scale);
  }
}

/// The offset of an element, given its number in row-major order.
Index element_offset(const Tensor& array, Index number) {
  Index offset = 0;
  for (int axis = array.ndim() - 1; axis > 0; number /= array.shape(axis--))
    offset += number % array.shape(axis) * array.stride(axis);
  return offset + number * array.stride(0);
}

Tensor moved_by(const Tensor& array, Index offset) {
  weft_tensor moved = array.raw();
  moved.data = array.bytes() + offset * (array.dtype().bits / 8);
  return Tensor(moved);
}

/// Calls `visit` on all threads, with intervals that cover the batch's columns.
void share_columns(Kernels& kernels, const Tensor& batch,
                   const std::function<void(Interval)>& visit) {
  const Interval tiles{0, ceil_div(signals_in(batch), tile_width)};
  const Index tasks = lesser(tiles.size(), ceil_div(batch.size(), 1 << 15));
  kernels.on_host(tasks, [&](Index task) {
    const Interval own = tiles.part(task, tasks);
    visit({own.begin * tile_width, lesser(own.end * tile_width, signals_in(batch))});
  });
}

// The flags in the next two have the samples' type, so that the loops vectorise.

template <class T>
void flag_non_finite(const Tensor& batch, Interval columns, T* flags) {
  const Index signals = signals_in(batch);
  for (Index start = columns.begin, size = batch.size(); start < size; start += signals) {
    const T* const row = batch.data<T>() + start;
    for (Index i = 0; i < columns.size(); ++i) flags[i] += row[i] * 0;
  }
}

/// Any `run` samples in a row include a block of half as many that starts on a multiple of that.
template <class T>
void flag_runs(const Tensor& batch, int axis, Index run, Interval columns, T* flags) {
  const Index block = run / 2;
  const Index step = batch.stride(axis);
  const Index length = batch.shape(axis) * step;
  const Index signals = signals_in(batch);
  const T* const values = batch.data<T>() + columns.begin;
  for (Index line = 0, size = batch.size(); line < size; line += length) {
    for (Index start = line; start + block * step <= line + length; start += block * step) {
      for (const T* a = values + start; a < values + start + step; a += signals) {
        const T* const b = a + step;
        const T* const c = a + (block - 2) * step;
        const T* const d = c + step;
        for (Index i = 0; i < columns.size(); ++i) {
          const T change = magnitude(a[i] - b[i]) + magnitude(b[i] - c[i]) + magnitude(c[i] - d[i]);
          flags[i] += change == 0 ? 1 : 0;
        }
      }
    }
  }
}

}  // namespace

Signals::Signals(const Tensor& array, const std::vector<int>& axes) {
  std::vector<Index> shape;
  std::vector<Index> strides;
  std::vector<Index> batch_shape;
  std::vector<Index> batch_strides;
  for (int axis = 0; axis < array.ndim(); ++axis) {
    const bool is_along = std::ranges::count(axes, axis) > 0;
    (is_along ? shape : batch_shape).push_back(array.shape(axis));
    (is_along ? strides : batch_strides).push_back(array.stride(axis));
  }
  if (batch_shape.empty()) batch_shape = batch_strides = {1};
  first_ = Tensor(array.bytes(), array.dtype(), shape, strides).on(array.raw().device);
  corners_ = Tensor(array.bytes(), array.dtype(), batch_shape, batch_strides);
  visit_type(array, [](auto) {});  // Refuses an unknown type now, since tasks must not throw.
}

Tensor Signals::operator[](Index index) const {
  return first_.size() > 0 ? moved_by(first_, element_offset(corners_, index)) : first_;
}

void Signals::gather(Kernels& kernels, Index first, double scale, const Tensor& batch) const {
  copy(kernels, first, batch, true, scale);
}

void Signals::scatter(Kernels& kernels, const Tensor& batch, Index first) const {
  copy(kernels, first, batch, false, 1);
}

// The array is walked in the order of its memory, since the batch is in the cache.
void Signals::copy(Kernels& kernels, Index first, const Tensor& batch, bool gathers,
                   double scale) const {
  if (first_.is_on_device()) {
    const MatrixView signals{first_, corners_, first};
    return kernels.convert_on_device(gathers ? signals : as_matrix(batch),
                                     gathers ? as_matrix(batch) : signals, signals_in(batch),
                                     {scale});
  }
  constexpr Index rows_at_once = 256;  // A cache line of each fits the first-level cache.
  const Tensor& from = gathers ? first_ : batch;
  const Tensor& to = gathers ? batch : first_;
  const auto copy_some = visit_type(from, [&]<class From>(From) {
    return visit_float_type(to.dtype(), []<class To>(To) { return &copy_product<From, To>; });
  });
  const auto offsets = [&](Index in_array, Index in_batch) {
    return gathers ? Offsets{in_array, in_batch} : Offsets{in_batch, in_array};
  };
  std::vector<Offsets> samples(first_.size());
  for (Index i = 0; i < std::ssize(samples); ++i)
    samples[i] = offsets(element_offset(first_, i), i * signals_in(batch));
  const bool are_columns = magnitude(corners_.stride(corners_.ndim() - 1)) == 1 &&
                           corners_.shape(corners_.ndim() - 1) >= tile_width;
  share_columns(kernels, batch, [&](Interval own) {
    std::vector<Offsets> signals(own.size());
    for (Index i = own.begin; i < own.end; ++i)
      signals[i - own.begin] = offsets(element_offset(corners_, first + i), i);
    if (are_columns) return copy_some(from.bytes(), to.bytes(), samples, signals, scale);
    for (Index row = 0; row < std::ssize(samples); row += rows_at_once) {
      const Index rows = lesser(std::ssize(samples) - row, rows_at_once);
      copy_some(from.bytes(), to.bytes(), signals, std::span(samples).subspan(row, rows), scale);
    }
  });
}

Tensor column_of(const Tensor& batch, Index signal) {
  weft_tensor column = moved_by(batch, signal).raw();
  --column.ndim;
  return Tensor(column);
}

std::vector<std::uint8_t> find_irregular(Kernels& kernels, const Tensor& batch, Index run) {
  std::vector<std::uint8_t> are_irregular(signals_in(batch));
  share_columns(kernels, batch, [&](Interval own) {
    visit_float_type(batch.dtype(), [&]<class T>(T) {
      std::vector<T> flags(own.size());
      flag_non_finite(batch, own, flags.data());
      for (int axis = 0; axis + 1 < batch.ndim() && run > 0; ++axis) {
        if (batch.shape(axis) >= run) flag_runs(batch, axis, run, own, flags.data());
      }
      for (Index i = 0; i < own.size(); ++i) are_irregular[own.begin + i] = flags[i] != 0 ? 1 : 0;
    });
  });
  return are_irregular;
}

}  // namespace weft::wavelets
