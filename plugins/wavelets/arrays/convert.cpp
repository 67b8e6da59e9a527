#include <wavelets/arrays/convert.hpp>

#include <algorithm>

namespace weft::wavelets {
namespace {

template <class From, class To>
void convert_line(const From* from, Index from_step, To* to, Index to_step, Index count,
                  const Mapping& mapping) {
  if (mapping == Mapping{} && from_step == 1 && to_step == 1) {
    std::transform(from, from + count, to, [](From value) { return static_cast<To>(value); });
    return;
  }
  const auto [scale, least, most] = mapping;
  for (Index i = 0; i < count; ++i) {
    const double value = static_cast<double>(from[i * from_step]) * scale;
    to[i * to_step] = static_cast<To>(lesser(greater(value, least), most));
  }
}

void convert_lines(const Tensor& from, const Tensor& to, const Mapping& mapping) {
  visit_type(from, [&]<class From>(From) {
    visit_sample_type(to.dtype(), [&]<class To>(To) {
      for_each_line(from, to, [&](Index a, Index b, Index count, Index a_step, Index b_step) {
        convert_line(from.data<From>() + a, a_step, to.data<To>() + b, b_step, count, mapping);
      });
    });
  });
}

}  // namespace

void for_each_line(const Tensor& a, const Tensor& b, const LineVisitor& visit) {
  if (a.size() == 0) return;
  // The last axes make one line as far as they step evenly in both.
  int outer = a.ndim() - 1;
  const Index a_step = a.stride(outer);
  const Index b_step = b.stride(outer);
  Index count = a.shape(outer);
  while (outer > 0 && a.stride(outer - 1) == count * a_step &&
         b.stride(outer - 1) == count * b_step) {
    count *= a.shape(--outer);
  }
  for (Index line = 0; line < a.size() / count; ++line) {
    Index in_a = 0;
    Index in_b = 0;
    Index rest = line;
    for (int axis = outer; axis-- > 0; rest /= a.shape(axis)) {
      in_a += rest % a.shape(axis) * a.stride(axis);
      in_b += rest % a.shape(axis) * b.stride(axis);
    }
    visit(in_a, in_b, count, a_step, b_step);
  }
}

void convert_run(const void* from, weft_dtype from_type, Index first, void* to, weft_dtype to_type,
                 Index count) {
  weft_tensor typed{};
  typed.dtype = from_type;
  visit_type(Tensor(typed), [&]<class From>(From) {
    visit_sample_type(to_type, [&]<class To>(To) {
      convert_line(static_cast<const From*>(from) + first, 1, static_cast<To*>(to), 1, count, {});
    });
  });
}

void convert(Engine& engine, const Tensor& from, const Tensor& to, const Mapping& mapping) {
  visit_type(from, [](auto) {});  // Tasks must not throw.
  const Interval rows{0, from.shape(0)};
  const Index tasks = lesser(rows.size(), ceil_div(from.size(), 1 << 17));
  engine.on_host(tasks, [&](Index task) {
    const Interval part = rows.part(task, tasks);
    convert_lines(from.rows(part.begin, part.size()), to.rows(part.begin, part.size()), mapping);
  });
}

DeviceTensor load(Engine& engine, const Tensor& array, weft_dtype dtype, double scale) {
  DeviceTensor ready{array, nullptr};
  if (!array.is_dense() || !array.holds(dtype) || scale != 1) {
    ready = allocate_like(engine.host_arena(), array, dtype);
    convert(engine, array, ready.view, {scale});
  }
  if (engine.is_host()) return ready;
  DeviceTensor copy = allocate_like(engine.arena(), array, dtype);
  const Stopwatch stopwatch;
  engine.upload(copy.view.bytes(), ready.view.bytes(), copy.storage->size());
  engine.transfer_seconds += stopwatch.seconds();
  return copy;
}

DeviceTensor unload(Engine& engine, const DeviceTensor& array) {
  if (engine.is_host()) return array;
  DeviceTensor copy = allocate_like(engine.host_arena(), array.view, array.view.dtype());
  if (array.view.size() > 0) wait_for(engine, array.view.bytes());
  const Stopwatch stopwatch;
  engine.download(copy.view.bytes(), array.view.bytes(), copy.storage->size());
  engine.transfer_seconds += stopwatch.seconds();
  return copy;
}

}  // namespace weft::wavelets
