#include <wavelets/arrays/convert.hpp>

#include <wavelets/arrays/slabs.hpp>

#include <algorithm>
#include <atomic>

namespace weft::wavelets {
namespace {

template <class From, class To>
void convert_line(const void* source, Index from_step, void* destination, Index to_step,
                  Index count, const ScaleAndClip& mapping) {
  const auto* from = static_cast<const From*>(source);
  auto* to = static_cast<To*>(destination);
  const bool is_contiguous = from_step == 1 && to_step == 1;
  if (mapping == ScaleAndClip{} && is_contiguous) {
    std::transform(from, from + count, to, [](From value) { return static_cast<To>(value); });
    return;
  }
  const auto mapped = [mapping](From value) {
    const double scaled = static_cast<double>(value) * mapping.scale;
    return static_cast<To>(lesser(greater(scaled, mapping.least), mapping.most));
  };
  if (is_contiguous && std::is_floating_point_v<To>) {
    std::transform(from, from + count, to, mapped);
  } else {
    for (Index i = 0; i < count; ++i) to[i * to_step] = mapped(from[i * from_step]);
  }
}

/// The convert_line() for two types. Throws InputError for an unknown one.
auto line_converter(weft_dtype from_type, weft_dtype to_type) {
  weft_tensor typed{};
  typed.dtype = from_type;
  return visit_type(Tensor(typed), [&]<class From>(From) {
    return visit_sample_type(to_type, []<class To>(To) { return &convert_line<From, To>; });
  });
}

template <class T, class Predicate>
bool has_any(Kernels& kernels, const Tensor& array, const Predicate& matches) {
  std::atomic<bool> is_found = false;
  const Index tasks = lesser(array.shape(0), ceil_div(array.size(), 1 << 17));
  kernels.on_host(tasks, [&](Index task) {
    const Interval rows = Interval{0, array.shape(0)}.part(task, tasks);
    const Tensor part = array.rows(rows.begin, rows.size());
    const Lines lines(part, part);
    const Index step = lines.a_step;
    for (Index line = 0; line < lines.count && !is_found; ++line) {
      const T* values = part.data<T>() + lines[line].a;
      int found = 0;
      for (Index i = 0; i < lines.length; ++i) found |= matches(values[i * step]) ? 1 : 0;
      if (found != 0) is_found = true;
    }
  });
  return is_found;
}

}  // namespace

Lines::Lines(const Tensor& a, const Tensor& b)
    : length(a.shape(a.ndim() - 1)),
      a_step(a.stride(a.ndim() - 1)),
      b_step(b.stride(a.ndim() - 1)),
      a_(a),
      b_(b),
      outer_axes_(a.ndim() - 1) {
  while (outer_axes_ > 0 && a.stride(outer_axes_ - 1) == length * a_step &&
         b.stride(outer_axes_ - 1) == length * b_step) {
    length *= a.shape(--outer_axes_);
  }
  if (a.size() > 0) count = a.size() / length;
}

Lines::Starts Lines::operator[](Index line) const {
  Starts starts{0, 0};
  for (int axis = outer_axes_; axis-- > 0; line /= a_.shape(axis)) {
    starts.a += line % a_.shape(axis) * a_.stride(axis);
    starts.b += line % a_.shape(axis) * b_.stride(axis);
  }
  return starts;
}

void convert_run(const void* from, weft_dtype from_type, Index first, void* to, weft_dtype to_type,
                 Index count) {
  const std::byte* start = static_cast<const std::byte*>(from) + first * (from_type.bits / 8);
  line_converter(from_type, to_type)(start, 1, to, 1, count, {});
}

void convert(Kernels& kernels, const Tensor& from, const Tensor& to, const ScaleAndClip& mapping) {
  const auto convert_one = line_converter(from.dtype(), to.dtype());
  const Interval rows{0, from.shape(0)};
  const Index tasks = lesser(rows.size(), ceil_div(from.size(), 1 << 17));
  kernels.on_host(tasks, [&](Index task) {
    const Interval part = rows.part(task, tasks);
    const Tensor source = from.rows(part.begin, part.size());
    const Tensor destination = to.rows(part.begin, part.size());
    const Lines lines(source, destination);
    for (Index line = 0; line < lines.count; ++line) {
      const Lines::Starts starts = lines[line];
      convert_one(source.bytes() + starts.a * (from.dtype().bits / 8), lines.a_step,
                  destination.bytes() + starts.b * (to.dtype().bits / 8), lines.b_step,
                  lines.length, mapping);
    }
  });
}

void convert_on_device(Kernels& kernels, const Tensor& from, const Tensor& to,
                       const ScaleAndClip& mapping) {
  visit_type(from, [](auto) {});  // Refuses an unknown type, which the kernel would misread.
  if (from.size() == 0) return;
  kernels.convert_on_device(as_matrix(from), as_matrix(to), from.shape(from.ndim() - 1), mapping);
}

void copy_array(Kernels& kernels, const Tensor& from, const Tensor& to) {
  if (from.is_dense() && to.is_dense() && from.holds(to.dtype()))
    return kernels.copy(to.bytes(), from.bytes(), from.shape(0) * from.row_bytes());
  kernels.is_host() ? convert(kernels, from, to) : convert_on_device(kernels, from, to);
}

DeviceTensor to_device_as(Kernels& kernels, const Tensor& array, weft_dtype dtype, double scale,
                          const Tensor& spare) {
  const bool needs_conversion = !array.is_dense() || !array.holds(dtype) || scale != 1;
  if (array.is_on_device() && !needs_conversion) return {array, nullptr};
  // Narrow samples cross to a device as they are.
  const bool is_narrow = !kernels.is_host() && array.is_dense() && array.dtype().bits < dtype.bits;
  if (array.is_on_device() || is_narrow) {
    DeviceTensor converted = allocate_like(kernels, Storage::scratch, array, dtype);
    const DeviceTensor given = array.is_on_device() ? DeviceTensor{array, nullptr}
                                                    : to_device_as(kernels, array, array.dtype());
    convert_on_device(kernels, given.view, converted.view, {scale});
    return converted;
  }

  DeviceTensor ready{array, nullptr};
  if (needs_conversion) {
    ready = spare ? DeviceTensor{spare, nullptr}
                  : allocate_like(kernels, Storage::host_scratch, array, dtype);
    convert(kernels, array, ready.view, {scale});
  }
  if (kernels.is_host()) return ready;
  DeviceTensor copy = allocate_like(kernels, Storage::scratch, array, dtype);
  const Stopwatch stopwatch;
  kernels.upload(copy.view.bytes(), ready.view.bytes(), copy.storage->size());
  kernels.transfer_seconds += stopwatch.seconds();
  return copy;
}

DeviceTensor readable_on_host(Kernels& kernels, const Tensor& array) {
  if (!array.is_on_device()) return {array, nullptr};
  const std::span extent = array.extent();
  DeviceTensor copy =
      kernels.allocate(Storage::host_scratch, dtype_of<std::uint8_t>(), {std::ssize(extent)});
  kernels.download(copy.view.bytes(), extent.data(), std::ssize(extent));
  copy.view = array.moved_to(copy.view.bytes() + (array.bytes() - extent.data()));
  return copy;
}

bool is_irregular_on_device(Kernels& kernels, const Tensor& array, const std::vector<int>& axes,
                            Index run) {
  visit_type(array, [](auto) {});  // Refuses an unknown type, which the kernel would misread.
  const Buffer<int> is_found = kernels.put(std::vector{0});
  if (array.dtype().code != WEFT_UINT)
    kernels.search_on_device(array, {.negatives = array.dtype().code == WEFT_INT}, is_found.data());
  for (const int axis : axes) {
    if (run == 0 || array.shape(axis) < run) continue;
    kernels.search_on_device(array.slice(axis, 0, array.shape(axis) - run + 1),
                             {.run = run, .step = array.stride(axis)}, is_found.data());
  }
  return download_value(kernels, is_found.data()) != 0;
}

bool is_all_finite(Kernels& kernels, const Tensor& array) {
  if (array.dtype().code != WEFT_FLOAT) return true;
  if (array.is_on_device()) return !is_irregular_on_device(kernels, array);
  return visit_float_type(array.dtype(), [&]<class T>(T) {
    return !has_any<T>(kernels, array, [](T value) { return !std::isfinite(value); });
  });
}

bool has_negative_integers(Kernels& kernels, const Tensor& array) {
  return visit_type(array, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
      return has_any<T>(kernels, array, [](T value) { return value < 0; });
    } else {
      return false;
    }
  });
}

bool can_hold(weft_dtype type, const Tensor& values) {
  const auto* first = values.data<std::int32_t>();
  std::int32_t least = 0;
  std::int32_t most = 0;
  for (const std::int32_t value : std::span(first, values.size())) {
    least = lesser(least, value);
    most = greater(most, value);
  }
  const double full = full_scale(type);
  return most <= full && least >= (type.code == WEFT_INT ? -full - 1 : 0);
}

void convert_integers(const Tensor& from, const Tensor& to) {
  visit_type(to, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      std::copy_n(from.data<std::int32_t>(), from.size(), to.data<T>());
    }
  });
}

double full_scale(weft_dtype type) {
  return type.code == WEFT_FLOAT ? 1
                                 : std::ldexp(1.0, type.bits - (type.code == WEFT_INT ? 1 : 0)) - 1;
}

}  // namespace weft::wavelets
