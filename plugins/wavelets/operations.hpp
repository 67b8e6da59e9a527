// `dwt`, `idwt` and `denoise`, on any executor.
#pragma once

#include <weft/sdk/operations.hpp>

#include <wavelets/cpu/strategy.hpp>
#include <wavelets/kernels.hpp>

namespace weft::wavelets {

template <Executor Ex>
class EngineOn final : public MemoryOf<Ex, Engine> {
 public:
  EngineOn(Ex& ex, const Context& context)
      : MemoryOf<Ex, Engine>(ex), host_arena_(host_memory(context)) {}

  Arena& host_arena() override { return Ex::shares_host_memory ? ex_.arena() : host_arena_; }

  void on_host(Index tasks, const std::function<void(Index)>& task) override {
    if constexpr (std::is_same_v<Ex, CpuExecutor>) {
      ex_.team().run(tasks, task);
    } else {
      SerialTeam().run(tasks, task);
    }
  }

  std::unique_ptr<Strategy> strategy(Variant variant) override {
    return wavelet_strategy(ex_, variant);
  }

  void clear(const Tensor& array) override {
    const int last = array.ndim() - 1;
    LineStarts starts;
    for (int axis = last; axis-- > 0;) starts.add(array.shape(axis), array.stride(axis));
    visit_sample_type(array.dtype(), [&]<class T>(T) {
      ex_.for_each({{0, array.shape(last)}, {0, array.size() / array.shape(last)}},
                   kernels::Clear<T>{array.data<T>(), starts, array.stride(last)});
    });
  }

  Energy energy(const Tensor& array, double scale) override {
    return visit_float_type(array.dtype(), [&]<class T>(T) -> Energy {
      const double all = sum(array, kernels::Square<T>{array.data<T>(), scale, false});
      if (std::isfinite(all)) return {all, array.size()};
      return {sum(array, kernels::Square<T>{array.data<T>(), scale, true}),
              static_cast<Index>(sum(array, kernels::CountFinite<T>{array.data<T>()}))};
    });
  }

  Digit::Counts count(const Tensor& array, Digit digit) override {
    if (array.size() == 0) return {};
    constexpr bool is_cpu = Ex::shares_host_memory;
    const Index share = is_cpu ? 32768 : 512;
    const Interval counters{0, lesser<Index>(ceil_div(array.size(), share), 16384)};
    Digit::Counts totals{};
    const Buffer<std::uint32_t> counts(ex_.arena(), counters.size() * std::ssize(totals));
    visit_float_type(array.dtype(), [&]<class T>(T) {
      ex_.for_each(
          is_cpu ? Range{.x = {0, 1}, .y = counters, .cost = share} : Range{counters, {0, 1}},
          kernels::CountDigits<T, !is_cpu>{array.data<T>(), array.size(), digit, counters.size(),
                                           counts.data()});
    });
    const auto sums = reduce_rows(ex_, {counters, {0, std::ssize(totals)}}, Sum{},
                                  kernels::AddCounts{counts.data()});
    for (std::size_t i = 0; i < totals.size(); ++i) totals[i] = static_cast<Index>(sums[i]);
    return totals;
  }

  void shrink(const Tensor& array, Threshold rule, double threshold) override {
    visit_float_type(array.dtype(), [&]<class T>(T) {
      const auto limit = static_cast<T>(lesser<double>(threshold, std::numeric_limits<T>::max()));
      if (limit == 0) return;
      for (const Range& range : flat_ranges(array.size(), kernels::row_length)) {
        ex_.for_each(range, kernels::Shrink<T>{array.data<T>(), rule, limit});
      }
    });
  }

  void roll(const Tensor& from, const Tensor& to, std::array<Index, 3> shifts, double weight,
            bool adds) override {
    if (to.size() == 0) return;
    std::array<Index, 3> extents{1, 1, 1};
    std::array<Index, 3> steps{};
    for (int axis = 0, place = 3 - to.ndim(); place < 3; ++axis, ++place) {
      extents[place] = to.shape(axis);
      steps[place] = modulo(shifts[axis], extents[place]);
    }
    visit_float_type(to.dtype(), [&]<class T>(T) {
      ex_.for_each({{0, extents[2]}, {0, extents[1]}, extents[0]},
                   kernels::Roll<T>{from.data<T>(), to.data<T>(), extents, steps,
                                    static_cast<T>(weight), adds});
    });
  }

 private:
  template <class Kernel>
  double sum(const Tensor& array, const Kernel& kernel) {
    return reduce(ex_, flat_ranges(array.size(), kernels::row_length), Sum{}, kernel);
  }

  Ex& ex_ = this->executor();
  Arena host_arena_;
};

void add_operations(Operations<Engine> operations);

template <Executor Ex>
void add_operations(Operations<Ex> operations) {
  add_operations(operations.template behind<Engine, EngineOn<Ex>>());
}

}  // namespace weft::wavelets
