#include <algorithms/wavelet/statistics.hpp>

#include <bit>

namespace weft::wavelet {

Energy total_energy(Communicator& ranks, const Energy& own) {
  Energy total;
  for (const Energy& part : all_gather(ranks, own)) {
    total = {total.sum_of_squares + part.sum_of_squares, total.count + part.count};
  }
  return total;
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

}  // namespace weft::wavelet
