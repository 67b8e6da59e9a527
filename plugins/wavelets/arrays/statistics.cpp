#include <wavelets/arrays/statistics.hpp>

#include <atomic>
#include <bit>

namespace weft::wavelets {

void Extremes::operator+=(const Extremes& other) {
  least = lesser(least, other.least);
  most = greater(most, other.most);
  are_all_whole = are_all_whole && other.are_all_whole;
}

Extremes extremes_of(const Tensor& array) {
  Extremes all;
  visit_type(array, [&]<class T>(T) {
    for_each_line(array, array, [&](Index start, Index, Index count, Index step, Index) {
      for (Index i = 0; i < count; ++i) {
        const auto value = static_cast<double>(array.data<T>()[start + i * step]);
        const bool is_whole = std::is_integral_v<T> || value == std::trunc(value);
        all += std::isfinite(value) ? Extremes{value, value, is_whole}
                                    : Extremes{.are_all_whole = false};
      }
    });
  });
  return all;
}

bool is_all_finite(Engine& engine, const Tensor& array) {
  if (array.dtype().code != WEFT_FLOAT) return true;
  std::atomic<bool> has_holes = false;
  const Index tasks = lesser(array.shape(0), ceil_div(array.size(), 1 << 17));
  visit_float_type(array.dtype(), [&]<class T>(T) {
    engine.on_host(tasks, [&](Index task) {
      const Interval rows = Interval{0, array.shape(0)}.part(task, tasks);
      const Tensor part = array.rows(rows.begin, rows.size());
      for_each_line(part, part, [&](Index start, Index, Index count, Index step, Index) {
        const T* values = part.data<T>() + start;
        int found = 0;
        for (Index i = 0; i < count; ++i) found |= std::isfinite(values[i * step]) ? 0 : 1;
        if (found != 0) has_holes = true;
      });
    });
  });
  return !has_holes;
}

double full_scale(weft_dtype type) {
  return type.code == WEFT_FLOAT ? 1
                                 : std::ldexp(1.0, type.bits - (type.code == WEFT_INT ? 1 : 0)) - 1;
}

double peak_signal_to_noise(Communicator& ranks, const Tensor& original, const Tensor& result) {
  const Extremes range = sum_over(ranks, extremes_of(original));
  const double peak =
      original.dtype().code == WEFT_FLOAT ? range.most - range.least : full_scale(original.dtype());
  Energy own;
  visit_type(original, [&]<class From>(From) {
    visit_float_type(result.dtype(), [&]<class To>(To) {
      for_each_line(
          original, result, [&](Index a, Index b, Index count, Index a_step, Index b_step) {
            const From* from = original.data<From>() + a;
            const To* to = result.data<To>() + b;
            for (Index i = 0; i < count; ++i) {
              const double error = (static_cast<double>(from[i * a_step]) - to[i * b_step]) / peak;
              if (std::isfinite(error)) own += {error * error, 1};
            }
          });
    });
  });
  const Energy all = sum_over(ranks, own);
  return all.sum_of_squares > 0
             ? -10 * std::log10(all.sum_of_squares / static_cast<double>(all.count))
             : std::numeric_limits<double>::infinity();
}

Magnitudes::Magnitudes(Engine& engine, Communicator& ranks, std::vector<Tensor> bands)
    : engine_(engine), ranks_(ranks), bands_(std::move(bands)), bits_(bands_[0].dtype().bits) {
  for (const Index some : counts({0, bits_ - Digit::bits})) count_ += some;
}

const Digit::Counts& Magnitudes::counts(Digit digit) {
  const auto [entry, is_new] = known_.try_emplace({digit.shift, digit.prefix});
  Digit::Counts& total = entry->second;
  for (std::size_t band = 0; band < bands_.size() && is_new; ++band) {
    for (const Digit::Counts& part : all_gather(ranks_, engine_.count(bands_[band], digit))) {
      for (std::size_t i = 0; i < total.size(); ++i) total[i] += part[i];
    }
  }
  return total;
}

Magnitudes::Ranked Magnitudes::at(Index rank) {
  std::uint64_t prefix = 0;
  Index smaller = 0;
  for (int shift = bits_ - Digit::bits; shift >= 0; shift -= Digit::bits) {
    const Digit::Counts& found = counts({prefix, shift});
    std::size_t digit = 0;
    while (smaller + found[digit] <= rank) smaller += found[digit++];
    prefix = prefix << Digit::bits | digit;
  }
  return {bits_ == 32 ? std::bit_cast<float>(static_cast<std::uint32_t>(prefix))
                      : std::bit_cast<double>(prefix),
          smaller};
}

double Magnitudes::median() {
  return count_ == 0 ? 0 : at((count_ - 1) / 2).value / 2 + at(count_ / 2).value / 2;
}

}  // namespace weft::wavelets
