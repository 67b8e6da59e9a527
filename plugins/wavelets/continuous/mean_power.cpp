#include <wavelets/continuous/mean_power.hpp>

namespace weft::wavelets::continuous {
namespace {

template <class T>
double sum_of_scaled_squares(const T* values, Index count, double factor) {
  std::array<double, 4> sums{};
  const auto add = [&](Index i, int lane) {
    const double scaled = factor * values[i];
    sums[lane] += scaled * scaled;
  };
  Index i = 0;
  for (; i + 4 <= count; i += 4) {
    WEFT_UNROLL
    for (int lane = 0; lane < 4; ++lane) add(i + lane, lane);
  }
  for (; i < count; ++i) add(i, 0);
  return sums[0] + sums[1] + sums[2] + sums[3];
}

}  // namespace

MeanPower::MeanPower(const Setup& setup, Index rows, double unit)
    : setup_(setup), bins_(lesser(setup.columns(), most_bins)), unit_(unit), sums_(rows * bins_) {}

void MeanPower::add(Kernels& kernels, const Piece& piece, const Tensor& results) {
  const Index per_column = setup_.inner * (setup_.is_complex ? 2 : 1);
  const Index first_bin = piece.columns.begin * bins_ / setup_.columns();
  kernels.on_host(results.shape(0), [&](Index row) {
    visit_float_type(setup_.real_dtype, [&]<class T>(T) {
      const T* values = results.rows(row, 1).as_real().data<T>();
      for (Index outer = 0; outer < piece.signals.size() / setup_.inner; ++outer) {
        for (Index bin = first_bin; start_of(bin) < piece.columns.end; ++bin) {
          const Interval columns = Interval{start_of(bin), start_of(bin + 1)} & piece.columns;
          const Index count = columns.size() * per_column;
          sums_[row * bins_ + bin] += sum_of_scaled_squares(values, count, 1 / unit_);
          values += count;
        }
      }
    });
  });
}

std::vector<double> MeanPower::means() const {
  std::vector<double> all = sums_;
  for (Index i = 0; double& mean : all) {
    const Index bin = i++ % bins_;
    mean /= static_cast<double>((start_of(bin + 1) - start_of(bin)) * setup_.outer * setup_.inner);
  }
  return all;
}

}  // namespace weft::wavelets::continuous
