// What posing a problem needs of the host. Reading a mask takes a dozen reductions, each of which
// depends on the last, and a GPU would wait for every one. So the host poses every problem.
#pragma once

#include <executors/cpu/executor.hpp>
#include <poisson/problem/picture.hpp>

#include <functional>

namespace weft::poisson {

class Host {
 public:
  using Download = std::function<void(void* to, const void* from, Index bytes)>;

  Host(CpuExecutor& ex, const Context& context, Download download)
      : ex_(ex), context_(context), download_(std::move(download)) {}

  [[nodiscard]] CpuExecutor& executor() const { return ex_; }
  [[nodiscard]] const Context& context() const { return context_; }

  /// The picture itself, or if it lies on a device, a copy in which only `rows` may be read.
  [[nodiscard]] Picture fetch(const Picture& picture, Interval rows) const;

  /// A dense picture that is not initialised.
  [[nodiscard]] Picture allocate(const Rectangle& place, weft_dtype dtype, Index channels) const;

  /// The number of bands that in_bands() cuts the rectangle's rows into.
  [[nodiscard]] Index bands_in(const Rectangle& part) const;

  /// Calls work(rows, the band's number) on all threads. `work` must not throw.
  void in_bands(const Rectangle& part, const std::function<void(Interval, Index)>& work) const;

  /// Calls visit(x, y) on each pixel of the rectangle, on all threads.
  template <class Visit>
  void for_each(const Rectangle& part, const Visit& visit) const {
    in_bands(part, [&](Interval rows, Index /*band*/) {
      for (Index y = rows.begin; y < rows.end; ++y) {
        for (Index x = part.x.begin; x < part.x.end; ++x) visit(x, y);
      }
    });
  }

  /// Calls visit(x, y, the pixel's number) on each pixel of the set, on all threads.
  template <class Visit>
  void for_each(const PixelSet& set, const Visit& visit) const {
    in_bands(set.bounds(), [&](Interval rows, Index /*band*/) {
      for (Index y = rows.begin; y < rows.end; ++y)
        set.view().for_each_in_row(0, y, [&](Index x, Index number) { visit(x, y, number); });
    });
  }

  /// The set that add_row(y, set) builds from the rectangle's rows, on all threads.
  [[nodiscard]] PixelSet collect(const Rectangle& part,
                                 const std::function<void(Index, PixelSet&)>& add_row) const;

  /// The pixels of the set for which passes(x, y).
  template <class Passes>
  [[nodiscard]] PixelSet filter(const PixelSet& set, const Passes& passes) const {
    return collect(set.bounds(), [&](Index y, PixelSet& found) {
      set.view().for_each_in_row(0, y, [&](Index x, Index /*number*/) {
        if (passes(x, y)) found.add(y, {x, x + 1});
      });
    });
  }

 private:
  CpuExecutor& ex_;
  const Context& context_;
  Download download_;
};

}  // namespace weft::poisson
