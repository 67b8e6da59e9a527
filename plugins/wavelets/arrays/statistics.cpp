#include <wavelets/arrays/statistics.hpp>

#include <wavelets/arrays/slabs.hpp>

#include <bit>
#include <map>
#include <numeric>

namespace weft::wavelets {
namespace {

/// The energy of (a - b) / unit.
template <class A, class B>
Energy squared_error(const Lines& lines, const A* a, const B* b, double unit) {
  double sum = 0;
  Index count = 0;
  for (Index line = 0; line < lines.count; ++line) {
    const Lines::Starts starts = lines[line];
    for (Index i = 0; i < lines.length; ++i) {
      const auto from = static_cast<double>(a[starts.a + i * lines.a_step]);
      const double error = (from - b[starts.b + i * lines.b_step]) / unit;
      if (!std::isfinite(error)) continue;
      sum += error * error;
      ++count;
    }
  }
  return {sum, count};
}

/// Order statistics of one signal, by radix selection. Nothing is sorted or moved: each pass over
/// the bands finds one byte of the answer.
class RankedMagnitudes {
 public:
  RankedMagnitudes(Kernels& kernels, Communicator& ranks, const std::vector<Tensor>& bands)
      : kernels_(kernels), ranks_(ranks), bands_(bands), bits_(bands[0].dtype().bits) {
    for (const Index some : counts({0, bits_ - RadixDigit::bits})) count_ += some;
  }

  Selection select(Index place) {
    if (count_ == 0) return {};
    if (place > 0) return at(count_ - lesser(place, count_));
    return {count_, at((count_ - 1) / 2).value / 2 + at(count_ / 2).value / 2, 0};
  }

 private:
  const RadixDigit::Histogram& counts(RadixDigit digit) {
    const auto [entry, is_new] = known_.try_emplace({digit.shift, digit.prefix});
    RadixDigit::Histogram& total = entry->second;
    for (std::size_t band = 0; band < bands_.size() && is_new; ++band) {
      for (const RadixDigit::Histogram& part :
           all_gather(ranks_, kernels_.count_digits(bands_[band], digit))) {
        for (std::size_t i = 0; i < total.size(); ++i) total[i] += part[i];
      }
    }
    return total;
  }

  /// The least magnitude has rank 0.
  Selection at(Index rank) {
    std::uint64_t prefix = 0;
    Index smaller = 0;
    for (int shift = bits_ - RadixDigit::bits; shift >= 0; shift -= RadixDigit::bits) {
      const RadixDigit::Histogram& found = counts({prefix, shift});
      std::size_t digit = 0;
      while (smaller + found[digit] <= rank) smaller += found[digit++];
      prefix = prefix << RadixDigit::bits | digit;
    }
    return {count_,
            bits_ == 32 ? std::bit_cast<float>(static_cast<std::uint32_t>(prefix))
                        : std::bit_cast<double>(prefix),
            smaller};
  }

  Kernels& kernels_;
  Communicator& ranks_;
  const std::vector<Tensor>& bands_;
  int bits_;
  std::map<std::pair<int, std::uint64_t>, RadixDigit::Histogram> known_;
  Index count_ = 0;
};

/// The bands of a batch, one below the other.
DeviceTensor stacked(Kernels& kernels, const std::vector<Tensor>& bands) {
  if (bands.size() == 1) return {bands[0], nullptr};
  const Index signals = signals_in(bands[0]);
  Index rows = 0;
  for (const Tensor& band : bands) rows += band.size() / signals;
  DeviceTensor all = kernels.allocate(Storage::scratch, bands[0].dtype(), {rows, signals});
  for (Index row = 0; const Tensor& band : bands) {
    const Tensor place = all.view.rows(row, band.size() / signals);
    kernels.copy(place.bytes(), band.bytes(), place.shape(0) * place.row_bytes());
    row += place.shape(0);
  }
  return all;
}

}  // namespace

void ValueRange::operator+=(const ValueRange& other) {
  below += other.below;
  least = lesser(least, other.least);
  most = greater(most, other.most);
  are_all_finite = are_all_finite && other.are_all_finite;
  has_fractions = has_fractions || other.has_fractions;
}

ValueRange range_of(const Tensor& array, double limit) {
  const Lines lines(array, array);
  return visit_type(array, [&]<class T>(T) {
    ValueRange all;
    for (Index line = 0; line < lines.count; ++line) {
      const T* values = array.data<T>() + lines[line].a;
      for (Index i = 0; i < lines.length; ++i) {
        const auto value = static_cast<double>(values[i * lines.a_step]);
        if (!std::isfinite(value)) {
          all.are_all_finite = false;
          continue;
        }
        all.least = lesser(all.least, value);
        all.most = greater(all.most, value);
        all.below += value < limit ? 1 : 0;
        if (!std::is_integral_v<T> && value != std::trunc(value)) all.has_fractions = true;
      }
    }
    return all;
  });
}

double peak_signal_to_noise(Communicator& ranks, const Tensor& original, const Tensor& result) {
  const ValueRange range = sum_over(ranks, range_of(original));
  const double peak =
      original.dtype().code == WEFT_FLOAT ? range.most - range.least : full_scale(original.dtype());
  const Lines lines(original, result);
  const Energy own = visit_type(original, [&]<class From>(From) {
    return visit_float_type(result.dtype(), [&]<class To>(To) {
      return squared_error(lines, original.data<From>(), result.data<To>(), peak);
    });
  });
  const Energy all = sum_over(ranks, own);
  return all.sum_of_squares > 0
             ? -10 * std::log10(all.sum_of_squares / static_cast<double>(all.count))
             : std::numeric_limits<double>::infinity();
}

std::vector<Energy> energies(Kernels& kernels, Communicator& ranks, const Tensor& band,
                             const std::vector<double>& scales) {
  if (scales.size() == 1) return {sum_over(ranks, kernels.energy(band, scales[0]))};
  const Buffer<Energy> results(kernels.arena(), std::ssize(scales));
  kernels.column_energies(band, kernels.put(scales).data(), results.data());
  // A dry run downloads nothing, and answers as energy() does there.
  std::vector found(scales.size(), Energy{0, band.size() / results.size()});
  kernels.download(found.data(), results.data(), results.bytes());
  return found;
}

std::vector<Selection> select(Kernels& kernels, Communicator& ranks,
                              const std::vector<Tensor>& bands, Index signals, Index place) {
  if (signals == 1) return {RankedMagnitudes(kernels, ranks, bands).select(place)};
  const DeviceTensor batch = stacked(kernels, bands);
  const DeviceTensor scratch =
      kernels.allocate(Storage::scratch, batch.view.dtype(),
                       {batch.view.size() / signals, round_up(signals, widest_pack)});
  const Buffer<Selection> results(kernels.arena(), signals);
  kernels.select_in_columns(batch.view, place, scratch.view.bytes(), results.data());
  return kernels.get(results);
}

Selection sampled_median(Kernels& kernels, Communicator& ranks, const Tensor& band) {
  const Index row_size = band.row_bytes() / (band.dtype().bits / 8);
  const Index size = whole_shape(band)[0] * row_size;
  Index step = ceil_div(size, 65536);
  while (std::gcd(step, size) > 1) ++step;  // Otherwise the sample might miss a channel.
  const Index first = modulo(-rows_in(band).begin * row_size, step);
  const Index count = ceil_div(greater<Index>(band.size() - first, 0), step);
  const DeviceTensor sample = kernels.allocate(Storage::scratch, band.dtype(), {count});
  const Tensor rest = Tensor(band.bytes(), band.dtype(), {band.size()}).slice(0, first, count);
  copy_array(kernels, {rest.bytes(), band.dtype(), {count}, {step}}, sample.view);
  return medians(kernels, ranks, sample.view, 1)[0];
}

}  // namespace weft::wavelets
