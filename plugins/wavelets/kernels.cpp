#include <wavelets/kernels.hpp>

#include <wavelets/kernels/elementwise.hpp>

namespace weft::wavelets {
namespace {

/// Allocates as the real kernels do, but in arenas that only measure. It computes nothing, and
/// answers as if every array held zeros.
class DryRun final : public Kernels {
 public:
  /// `arena` stands for the executor's, and `outside` for all other memory.
  DryRun(Kernels& real, Arena& arena, Arena& outside)
      : real_(real), arena_(arena), outside_(outside) {}

  [[nodiscard]] bool is_dry_run() const override { return true; }
  [[nodiscard]] weft_device device() const override { return real_.device(); }
  [[nodiscard]] void* stream() const override { return real_.stream(); }
  Arena& arena() override { return arena_; }

  DeviceTensor allocate(Storage storage, weft_dtype dtype,
                        const std::vector<Index>& shape) override {
    const bool is_in_arena = storage == Storage::scratch ||
                             storage == (is_host() ? Storage::host_scratch : Storage::output);
    return weft::allocate(is_in_arena ? arena_ : outside_, dtype, shape);
  }

  DeviceTensor to_host(const DeviceTensor& array) override {
    return is_host() ? array : weft::allocate_like(outside_, array.view, array.view.dtype());
  }

  void require_variant(Variant variant) const override { real_.require_variant(variant); }
  [[nodiscard]] bool converts_signal(Variant variant) const override {
    return real_.converts_signal(variant);
  }
  [[nodiscard]] Index levels_per_pass(const Pass& pass) const override {
    return real_.levels_per_pass(pass);
  }

  /// The pass says that it is a dry run, so the real kernels only allocate their scratch memory.
  void run_pass(const Pass& pass) override { real_.run_pass(pass); }
  void run_filters(const FilterPass& pass) override { real_.run_filters(pass); }
  [[nodiscard]] bool filters_two_axes() const override { return real_.filters_two_axes(); }
  Convolver& convolver() override { return real_.convolver(); }

  Energy energy(const Tensor& array, double /*scale*/) override {
    allocate_row_sums(ceil_div(array.size(), elementwise::row_length));
    return {0, array.size()};
  }

  double entropy(const Tensor& array, double scale) override {
    return energy(array, scale).sum_of_squares;
  }

  RadixDigit::Histogram count_digits(const Tensor& array, RadixDigit /*digit*/) override {
    const PartialHistograms histograms(arena_, array.size(), is_host());
    allocate_row_sums(1 << RadixDigit::bits);
    return {};
  }

  void upload(void* /*to*/, const void* /*from*/, Index /*bytes*/) override {}
  void download(void* /*to*/, const void* /*from*/, Index /*bytes*/) override {}
  void copy(void* /*to*/, const void* /*from*/, Index /*bytes*/) override {}
  void zero(void* /*to*/, Index /*bytes*/) override {}
  void on_host(Index /*tasks*/, const std::function<void(Index)>& /*task*/) override {}
  void launch(const Range& /*range*/, const AnyKernel& /*kernel*/) override {}
  void clear(const Tensor& /*array*/) override {}
  void convert_on_device(const MatrixView& /*from*/, const MatrixView& /*to*/, Index /*width*/,
                         const ScaleAndClip& /*mapping*/) override {}
  void search_on_device(const Tensor& /*array*/, const Search& /*search*/,
                        int* /*is_found*/) override {}
  void shrink(const Tensor& /*array*/, Threshold /*rule*/, double /*threshold*/) override {}
  void roll(const Tensor& /*from*/, const Tensor& /*to*/, std::array<Index, 3> /*shifts*/,
            double /*weight*/, bool /*adds*/) override {}
  void column_energies(const Tensor& /*batch*/, const double* /*scales*/,
                       Energy* /*results*/) override {}
  void select_in_columns(const Tensor& /*batch*/, Index /*place*/, void* /*scratch*/,
                         Selection* /*results*/) override {}
  void shrink_columns(const Tensor& /*batch*/, Threshold /*rule*/,
                      const void* /*thresholds*/) override {}

 private:
  /// A device reduces each row into the arena.
  void allocate_row_sums(Index rows) {
    if (is_host()) return;
    const Buffer<double> sums(arena_, rows);
  }

  Kernels& real_;
  Arena& arena_;
  Arena& outside_;
};

}  // namespace

MatrixView as_matrix(const Tensor& array) {
  const int last = array.ndim() - 1;
  return {array.slice(last, 0, 1),
          Tensor(array.bytes(), array.dtype(), {array.shape(last)}, {array.stride(last)})};
}

void Kernels::reserve_for(std::vector<Index> key, const std::function<void(Kernels&)>& work) {
  transfer_seconds = 0;
  output_bytes_ = 0;
  if (key.empty() || key != estimate_.key) {
    Index arena_bytes = 0;
    const Index outside_bytes = arena().measure([&](Arena& outside) {
      arena_bytes = arena().measure([&](Arena& inside) {
        DryRun dry_run(*this, inside, outside);
        work(dry_run);
      });
    });
    // A rank that gets no signals allocates nothing, and an arena cannot reserve that.
    estimate_ = {std::move(key), greater<Index>(arena_bytes, 1), outside_bytes};
  }
  arena().reserve(estimate_.arena_bytes, is_host() ? estimate_.outside_bytes : 0);
}

std::vector<Metric> Kernels::metrics(std::vector<Metric> own) {
  own.push_back({"memory", static_cast<double>(arena().peak() + output_bytes_)});
  if (!is_host()) own.push_back({"transfer_seconds", transfer_seconds});
  return own;
}

}  // namespace weft::wavelets
