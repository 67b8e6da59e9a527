// Functions that reduce a GPU's launches and the host's waits for it. A launch costs microseconds
// and a wait tens of them, which is more than most kernels take.
//
// Each function calls an optional member of the executor. For an executor without that member, it
// gets the same result from the required members.
#pragma once

#include <weft/sdk/executor.hpp>
#include <weft/stopwatch.hpp>

#include <array>
#include <chrono>
#include <memory>
#include <span>

namespace weft {

/// An address that stands for a type.
template <class T>
inline char type_tag = 0;

/// Where an executor's memory lies. The type is 0 for a device that the executor does not name.
template <class Ex>
weft_device device_of(const Ex& ex) {
  if constexpr (requires { ex.device(); }) {
    return ex.device();
  } else {
    return {Ex::shares_host_memory ? WEFT_DEVICE_CPU : 0, 0};
  }
}

/// Returns when the executor has done all that it was asked to.
template <Executor Ex>
void wait_for(Ex& ex) {
  if constexpr (requires { ex.wait(); }) ex.wait();
}

/// Whether the executor queues work ahead of the host's decisions, so that each wait is a loss.
template <Executor Ex>
bool runs_ahead(const Ex& ex) {
  if constexpr (requires { ex.runs_ahead(); }) {
    return ex.runs_ahead();
  } else {
    return false;
  }
}

/// Several downloads for the price of one wait.
template <Executor Ex>
void download_all(Ex& ex, std::span<const Transfer> transfers) {
  if constexpr (requires { ex.download_all(transfers); }) {
    ex.download_all(transfers);
  } else {
    for (const auto& [to, from, bytes] : transfers) ex.download(to, from, bytes);
  }
}

/// Downloads one value. `ex` is an executor or a Memory.
template <class Ex, class T>
T download_value(Ex& ex, const T* from) {
  T value{};
  ex.download(&value, from, sizeof value);
  return value;
}

/// Returns the seconds that the download takes, without the work that was queued before it.
template <Executor Ex>
double timed_download(Ex& ex, void* to, const void* from, Index bytes) {
  if constexpr (requires { ex.costs(); }) {
    const double before = ex.costs().transfer_seconds;
    ex.download(to, from, bytes);
    return ex.costs().transfer_seconds - before;
  } else {
    const Stopwatch stopwatch;
    ex.download(to, from, bytes);
    return stopwatch.seconds();
  }
}

// Launches.

/// Calls body(), and launches all that it queues as one graph. The effect is the same as without,
/// whatever the body does, but a wait within it cuts the graph in two. Code that uses ex.stream()
/// itself must call ex.announce() first, and must not wait for the stream.
template <Executor Ex, class Body>
void as_graph(Ex& ex, const Body& body, const void* name = &type_tag<Body>) {
  if constexpr (requires { ex.as_graph(body, name); }) {
    if (runs_ahead(ex)) return ex.as_graph(body, name);
  }
  body();
}

/// Calls body(). Its consecutive calls of for_each() on small ranges become one kernel, as far as
/// their kernels have the listed types. Each plane has a block, so a point must not read what one
/// of those calls has written in another plane.
template <class... Kernels, Executor Ex, class Body>
void in_one_block(Ex& ex, const Body& body) {
  if constexpr (requires { ex.template in_one_block<Kernels...>(body); }) {
    ex.template in_one_block<Kernels...>(body);
  } else {
    body();
  }
}

/// Repeats what body() queues, up to `times` times, until `*stop` is set. Only the `finish` of a
/// reduce_then() or a kernel of a single point may set it, since a GPU's threads each test it as
/// they begin. The kernels that follow that one in the same round may or may not run. One call of
/// the body may stand for many rounds, and it may queue only for_each(), in_one_block() and
/// reduce_then().
template <Executor Ex, class Body>
void repeat_until(Ex& ex, const int* stop, Index times, const Body& body) {
  if constexpr (requires { ex.repeat_until(stop, times, body); }) {
    if (runs_ahead(ex)) return ex.repeat_until(stop, times, body);
  }
  for (; times > 0 && download_value(ex, stop) == 0; --times) body();
}

// Reductions whose results stay in the executor's memory.

/// As ex.reduce_rows(), with `results` in the executor's memory.
template <Executor Ex, class Reduction, class Kernel>
void reduce_rows_on_device(Ex& ex, const Range& range, Reduction reduction, const Kernel& kernel,
                           typename Reduction::Value* results) {
  if constexpr (requires { ex.reduce_rows_on_device(range, reduction, kernel, results); }) {
    ex.reduce_rows_on_device(range, reduction, kernel, results);
  } else if constexpr (Ex::shares_host_memory) {
    ex.reduce_rows(range, reduction, kernel, results);
  } else {
    const auto rows = reduce_rows(ex, range, reduction, kernel);
    ex.upload(results, rows.data(), std::ssize(rows) * Index{sizeof *results});
  }
}

/// Combines the values in the order that a row is reduced in: see reduction_lanes.
template <class Reduction>
double fold_in_lanes(std::span<const double> values, Reduction reduction) {
  std::array<double, reduction_lanes> lanes{};
  for (std::size_t i = 0; i < values.size(); ++i)
    lanes[i % reduction_lanes] = reduction(lanes[i % reduction_lanes], values[i]);
  for (int half = reduction_lanes / 2; half > 0; half /= 2) {
    for (int i = 0; i < half; ++i) lanes[i] = reduction(lanes[i], lanes[i + half]);
  }
  return lanes[0];
}

/// A `finish` for reduce_then(), which stores the total.
struct Store {
  double* to;

  WEFT_KERNEL void operator()(double total) const { *to = total; }
};

template <class Finish>
struct FinishWith {
  static constexpr bool baseline_only = true;
  static constexpr bool vectorises_itself = true;

  Finish finish;
  double total;

  WEFT_KERNEL void operator()(Index /*x*/, Index /*y*/, Index /*plane*/) const { finish(total); }
};

/// Calls finish(total) as a kernel, for a total that the host has worked out.
template <Executor Ex, class Finish>
void finish_with(Ex& ex, const Finish& finish, double total) {
  ex.for_each({{0, 1}, {0, 1}}, FinishWith<Finish>{finish, total});
}

/// Reduces the range on this rank to one double, and then calls finish(total) once, as a kernel.
/// The rows' results are combined as by fold_in_lanes().
template <Executor Ex, class Reduction, class Kernel, class Finish>
void reduce_then(Ex& ex, const Range& range, Reduction reduction, const Kernel& kernel,
                 const Finish& finish) {
  if constexpr (requires { ex.reduce_then(range, reduction, kernel, finish); }) {
    ex.reduce_then(range, reduction, kernel, finish);
  } else {
    finish_with(ex, finish, fold_in_lanes(reduce_rows(ex, range, reduction, kernel), reduction));
  }
}

// Timing. Events must not outlive their executor.

/// An event by the host's clock.
inline Event record_time() {
  return std::make_shared<std::chrono::steady_clock::time_point>(std::chrono::steady_clock::now());
}

inline double seconds_between_times(const Event& from, const Event& to) {
  using Time = std::chrono::steady_clock::time_point;
  return std::chrono::duration<double>(*static_cast<Time*>(to.get()) -
                                       *static_cast<Time*>(from.get()))
      .count();
}

/// Marks the end of the work that is queued, and does not wait for it.
template <Executor Ex>
Event record_event(Ex& ex) {
  if constexpr (requires { ex.record_event(); }) {
    return ex.record_event();
  } else {
    return record_time();
  }
}

/// It waits, unless the host has waited since `to` was recorded.
template <Executor Ex>
double seconds_between(Ex& ex, const Event& from, const Event& to) {
  if constexpr (requires { ex.record_event(); }) {
    return ex.seconds_between(from, to);
  } else {
    return seconds_between_times(from, to);
  }
}

}  // namespace weft
