#include <wavelets/filters/filter_bank.hpp>

#include <weft/extensions/wavelets.h>
#include <weft/spelling.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <complex>
#include <numbers>
#include <utility>

namespace weft::wavelets {
namespace {

using Taps = FilterBank::Taps;

struct TabulatedWavelet {
  std::string_view name, rec_lo, dec_lo{};
};

constexpr auto published = std::to_array<TabulatedWavelet>({
#include "filters.inc"
});

Taps parse(std::string_view text) {
  Taps taps;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    std::from_chars(word.begin(), word.end(), taps.emplace_back());
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return taps;
}

/// The largest magnitude of a filter's frequency response.
double peak_gain(const Taps& taps) {
  constexpr int steps = 32;
  double peak = 0;
  for (int step = 0; step <= steps; ++step) {
    const std::complex<double> z = std::polar(1.0, std::numbers::pi * step / steps);
    std::complex<double> response;
    for (const double tap : taps) response = response * z + tap;
    peak = std::max(peak, std::abs(response));
  }
  return peak;
}

std::string advice_for(const std::string& name) {
  if (name.starts_with("cdf"))
    return "the nearest are bior4.4 (CDF 9/7), bior2.2 (CDF 5/3) and int53";
  std::vector<std::string> names = FilterBank::names();
  std::erase_if(names, [&](const std::string& other) { return !near_miss(name, {other}); });
  if (names.empty()) return "--help lists the wavelets";
  std::ranges::sort(
      names, {}, [&](const auto& other) { return std::pair(edit_distance(name, other), other); });
  names.resize(std::min<std::size_t>(names.size(), 3));
  return concat(names.size() > 1 ? "the nearest are " : "the nearest is ", join(names));
}

}  // namespace

Taps reversed(const Taps& taps) { return {taps.rbegin(), taps.rend()}; }

Taps alternated(Taps taps, double sign) {
  for (double& tap : taps) tap *= std::exchange(sign, -sign);
  return taps;
}

Taps scaled(Taps taps, double factor) {
  for (double& tap : taps) tap *= factor;
  return taps;
}

std::vector<std::string> FilterBank::names() {
  std::vector<std::string> names{"haar"};
  for (const TabulatedWavelet& wavelet : published) {
    names.emplace_back(wavelet.name);
    if (!wavelet.dec_lo.empty()) names.push_back(concat("rbio", wavelet.name.substr(4)));
  }
  names.emplace_back(integer_name);
  return names;
}

FilterBank FilterBank::named(const std::string& name) {
  const bool is_reverse = name.starts_with("rbio");
  std::string source = is_reverse ? "bior" + name.substr(4) : name;
  if (name == "haar") source = "db1";
  if (name == integer_name) source = "bior2.2";
  const auto* wavelet = std::ranges::find(published, source, &TabulatedWavelet::name);
  if (wavelet == published.end()) {
    throw InputError(concat("there is no wavelet ", excerpt(name, 32), "; ", advice_for(name)));
  }
  const Taps rec_lo = parse(wavelet->rec_lo);
  const Taps dec_lo = wavelet->dec_lo.empty() ? reversed(rec_lo) : parse(wavelet->dec_lo);
  FilterBank bank = is_reverse ? custom(reversed(rec_lo), {}, reversed(dec_lo), {})
                               : custom(dec_lo, {}, rec_lo, {});
  bank.name = name;
  return bank;
}

FilterBank FilterBank::custom(Taps dec_lo, Taps dec_hi, Taps rec_lo, Taps rec_hi) {
  constexpr std::size_t most_taps = WEFT_WAVELET_MAX_TAPS;
  const std::size_t length = dec_lo.size();
  if (length < 2 || length > most_taps) {
    throw InputError(concat("dec-lo must have 2 to ", most_taps, " taps, not ", length));
  }
  for (Taps* taps : {&dec_lo, &dec_hi, &rec_lo, &rec_hi}) {
    if (taps->empty()) continue;
    if (taps->size() != length) {
      throw InputError(concat("one filter has ", taps->size(), " taps and dec-lo has ", length,
                              "; pad them with zeros to one length"));
    }
    taps->resize(length + length % 2);
  }
  if (rec_lo.empty()) rec_lo = reversed(dec_lo);
  if (dec_hi.empty()) dec_hi = alternated(rec_lo, -1);
  if (rec_hi.empty()) rec_hi = alternated(dec_lo, 1);
  return {custom_name, std::move(dec_lo), std::move(dec_hi), std::move(rec_lo), std::move(rec_hi)};
}

Taps FilterBank::analysis_taps() const {
  Taps taps;
  for (int j = length(); j-- > 0;) taps.insert(taps.end(), {dec_lo[j], dec_hi[j]});
  return taps;
}

Taps FilterBank::synthesis_taps() const {
  Taps taps;
  for (int j = length() - 2; j >= 0; j -= 2) {
    taps.insert(taps.end(), {rec_lo[j], rec_lo[j + 1], rec_hi[j], rec_hi[j + 1]});
  }
  return taps;
}

Taps FilterBank::taps() const {
  Taps both = analysis_taps();
  for (const double tap : synthesis_taps()) both.push_back(tap);
  return both;
}

double FilterBank::reconstruction_error() const {
  // For perfect reconstruction, both polyphase components of the bank must be a pure delay.
  double worst = 0;
  for (int phase = 0; phase < 2; ++phase) {
    Taps response(2 * length());
    for (int i = phase; i < length(); i += 2) {
      for (int j = 0; j < length(); ++j) {
        response[i + j] += dec_lo[i] * rec_lo[j] + dec_hi[i] * rec_hi[j];
      }
    }
    response[length() - 1] -= 1;
    for (const double error : response) worst = std::max(worst, std::abs(error));
  }
  return worst;
}

double FilterBank::error_gain() const {
  return std::max(peak_gain(dec_lo) * peak_gain(rec_lo), peak_gain(dec_hi) * peak_gain(rec_hi)) / 2;
}

}  // namespace weft::wavelets
