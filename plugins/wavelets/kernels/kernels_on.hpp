// Implements Kernels on any executor.
#pragma once

#include <weft/sdk/context.hpp>

#include <wavelets/kernels.hpp>
#include <wavelets/kernels/columns.hpp>
#include <wavelets/kernels/elementwise.hpp>
#include <wavelets/kernels/launch.hpp>
#include <wavelets/kernels/separable.hpp>
#include <wavelets/kernels/strided.hpp>

namespace weft::wavelets {

/// `Passes` computes the transform itself. A family with faster kernels passes its own class, with
/// the members of SeparablePasses.
template <Executor Ex, class Passes = SeparablePasses<Ex>>
class KernelsOn final : public MemoryOf<Ex, Kernels> {
 public:
  KernelsOn(Ex& ex, const Context& context)
      : MemoryOf<Ex, Kernels>(ex),
        context_(context),
        passes_(ex),
        convolver_(ex),
        host_arena_(host_memory(context)) {}

  DeviceTensor allocate(Storage storage, weft_dtype dtype,
                        const std::vector<Index>& shape) override {
    if (storage == Storage::scratch) return weft::allocate(ex_.arena(), dtype, shape);
    if (storage == Storage::host_scratch) {
      return weft::allocate(Ex::shares_host_memory ? ex_.arena() : host_arena_, dtype, shape);
    }
    DeviceTensor output = storage == Storage::output ? allocate_output(ex_, context_, dtype, shape)
                                                     : allocate_output(context_, dtype, shape);
    if (Ex::shares_host_memory) this->output_bytes_ += output.storage->size();
    return output;
  }

  DeviceTensor to_host(const DeviceTensor& array) override {
    DeviceTensor copy = weft::to_host(ex_, context_, array);
    this->transfer_seconds += copy.seconds;
    return copy;
  }

  void on_host(Index tasks, const std::function<void(Index)>& task) override {
    if constexpr (requires { ex_.team().run(tasks, task); }) {
      if (!is_team_at_work_) {
        is_team_at_work_ = true;
        ex_.team().run(tasks, task);
        is_team_at_work_ = false;
        return;
      }
    }
    for (Index i = 0; i < tasks; ++i) task(i);
  }

  void require_variant(Variant variant) const override { Passes::require_variant(variant); }
  [[nodiscard]] bool converts_signal(Variant variant) const override {
    return Passes::converts_signal(variant);
  }
  [[nodiscard]] Index levels_per_pass(const Pass& pass) const override {
    return Passes::levels_per_pass(pass);
  }
  void run_pass(const Pass& pass) override { passes_.run(pass); }
  [[nodiscard]] bool filters_two_axes() const override { return Passes::filters_two_axes; }
  void run_filters(const FilterPass& pass) override { passes_.run(pass); }
  Convolver& convolver() override { return convolver_; }

  void launch(const Range& range, const AnyKernel& any) override {
    if (range.x.empty() || range.y.empty()) return;
    std::visit([&](const auto& kernel) { ex_.for_each(range, kernel); }, any.kernel);
  }

  void clear(const Tensor& array) override {
    const int last = array.ndim() - 1;
    LineStarts starts;
    for (int axis = last; axis-- > 0;) starts.add(array.shape(axis), array.stride(axis));
    visit_sample_type(array.dtype(), [&]<class T>(T) {
      ex_.for_each({{0, array.shape(last)}, {0, array.size() / array.shape(last)}},
                   elementwise::Clear<T>{array.data<T>(), starts, array.stride(last)});
    });
  }

  void convert_on_device(const MatrixView& from, const MatrixView& to, Index width,
                         const ScaleAndClip& mapping) override {
    if constexpr (!Ex::shares_host_memory) {
      ex_.for_each({{0, width}, {0, from.rows.size()}},
                   strided::Convert{strided::Matrix(from), strided::Matrix(to), mapping});
    }
  }

  void search_on_device(const Tensor& array, const Search& search, int* is_found) override {
    if constexpr (!Ex::shares_host_memory) {
      const MatrixView matrix = as_matrix(array);
      ex_.for_each({{0, matrix.columns.size()}, {0, matrix.rows.size()}},
                   strided::Find{strided::Matrix(matrix), search, is_found});
    }
  }

  Energy energy(const Tensor& array, double scale) override {
    return visit_float_type(array.dtype(), [&]<class T>(T) -> Energy {
      const double all = sum(array, elementwise::Square<T>{array.data<T>(), scale, false});
      if (std::isfinite(all)) return {all, array.size()};
      return {sum(array, elementwise::Square<T>{array.data<T>(), scale, true}),
              static_cast<Index>(sum(array, elementwise::CountFinite<T>{array.data<T>()}))};
    });
  }

  double entropy(const Tensor& array, double scale) override {
    return visit_float_type(array.dtype(), [&]<class T>(T) {
      return sum(array, elementwise::Entropy<T>{array.data<T>(), scale});
    });
  }

  RadixDigit::Histogram count_digits(const Tensor& array, RadixDigit digit) override {
    if (array.size() == 0) return {};
    constexpr bool is_cpu = Ex::shares_host_memory;
    const PartialHistograms histograms(ex_.arena(), array.size(), is_cpu);
    const Interval all{0, histograms.count};
    visit_float_type(array.dtype(), [&]<class T>(T) {
      ex_.for_each(is_cpu ? Range{.x = {0, 1}, .y = all, .cost = histograms.elements_each}
                          : Range{all, {0, 1}},
                   elementwise::CountDigits<T, !is_cpu>{array.data<T>(), array.size(), digit,
                                                        histograms.count, histograms.bins.data()});
    });
    RadixDigit::Histogram totals{};
    if constexpr (is_cpu) {  // For a short signal, 256 reductions would take longer than all else.
      for (Index i = 0; i < histograms.bins.size(); ++i)
        totals[i % totals.size()] += histograms.bins.data()[i];
    } else {
      const auto sums = reduce_rows(ex_, {all, {0, std::ssize(totals)}}, Sum{},
                                    elementwise::AddCounts{histograms.bins.data()});
      for (std::size_t i = 0; i < totals.size(); ++i) totals[i] = static_cast<Index>(sums[i]);
    }
    return totals;
  }

  void shrink(const Tensor& array, Threshold rule, double threshold) override {
    visit_float_type(array.dtype(), [&]<class T>(T) {
      const auto limit = threshold_as<T>(threshold);
      if (limit == 0) return;
      for (const Range& range : flat_ranges(array.size(), elementwise::row_length)) {
        ex_.for_each(range, elementwise::Shrink<T>{array.data<T>(), rule, limit});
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
                   elementwise::Roll<T>{from.data<T>(), to.data<T>(), extents, steps,
                                        static_cast<T>(weight), adds});
    });
  }

  void column_energies(const Tensor& batch, const double* scales, Energy* results) override {
    visit_float_type(batch.dtype(), [&]<class T>(T) {
      const auto packs = packs_of<T>(batch);
      ex_.for_each(range_of(packs, 1), columns::Energies<T, pack_width>{packs, scales, results});
    });
  }

  void select_in_columns(const Tensor& batch, Index place, void* scratch,
                         Selection* results) override {
    visit_float_type(batch.dtype(), [&]<class T>(T) {
      const auto packs = packs_of<T>(batch);
      T* const keys = static_cast<T*>(scratch);
      if constexpr (Ex::shares_host_memory) {
        ex_.for_each(range_of(packs, 4),
                     columns::SelectInPack<T, pack_width>{packs, place, keys, results});
      } else {
        const Index rows = packs.rows;
        const Interval all{0, packs.signals};
        ex_.for_each({all, {0, rows}}, columns::MakeSortKeys<T>{packs.values, all.end, keys});
        columns::for_each_sort_round(rows, [&](const columns::SortRound& round) {
          ex_.for_each({all, {0, rows - round.distance}},
                       columns::OrderRows<T>{keys, all.end, round});
        });
        ex_.for_each({all, {0, 1}},
                     columns::SelectFromSorted<T>{keys, rows, all.end, place, results});
      }
    });
  }

  void shrink_columns(const Tensor& batch, Threshold rule, const void* thresholds) override {
    const Index signals = signals_in(batch);
    visit_float_type(batch.dtype(), [&]<class T>(T) {
      ex_.for_each(
          {{0, signals}, {0, batch.size() / signals}},
          columns::Shrink<T>{batch.data<T>(), signals, rule, static_cast<const T*>(thresholds)});
    });
  }

 private:
  static constexpr int pack_width = Ex::shares_host_memory ? widest_pack : 1;

  template <class T>
  static columns::Packs<T, pack_width> packs_of(const Tensor& batch) {
    return {batch.data<T>(), batch.size() / signals_in(batch), signals_in(batch)};
  }

  /// A point for each pack. `cost` is that of one element.
  template <class T>
  static Range range_of(const columns::Packs<T, pack_width>& packs, Index cost) {
    const Interval all{0, ceil_div(packs.signals, pack_width)};
    return Ex::shares_host_memory
               ? Range{.x = {0, 1}, .y = all, .cost = cost * packs.rows * pack_width}
               : Range{all, {0, 1}};
  }

  template <class Kernel>
  double sum(const Tensor& array, const Kernel& kernel) {
    return reduce(ex_, flat_ranges(array.size(), elementwise::row_length), Sum{}, kernel);
  }

  Ex& ex_ = this->executor();
  const Context& context_;
  Passes passes_;
  typename Passes::Convolver convolver_;
  Arena host_arena_;  // It is used only if the executor's memory is not the host's.
  bool is_team_at_work_ = false;
};

}  // namespace weft::wavelets
