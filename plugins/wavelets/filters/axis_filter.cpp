#include <wavelets/filters/axis_filter.hpp>

namespace weft::wavelets {

Interval AxisFilter::offsets() const {
  Interval all;
  for (const std::vector<Term>& phase : terms) {
    for (const Term& term : phase) all = all | Interval{term.offset, term.offset + 1};
  }
  return all.shifted(shift);
}

Interval AxisFilter::samples_for(Interval wanted) const {
  if (wanted.empty()) return {};
  const Interval groups = groups_for(wanted);
  return {step * groups.begin + offsets().begin, step * (groups.end - 1) + offsets().end};
}

AxisFilter AxisFilter::transposed(Mode beyond) const {
  AxisFilter back{.axis = axis,
                  .boundary = {results, beyond},
                  .results = boundary.samples,
                  .terms = std::vector<std::vector<Term>>(step),
                  .inputs = outputs(),
                  .phases = step,
                  .step = phases,
                  .skip = -shift};
  for (int i = 0; i < std::ssize(terms); ++i) {
    for (const Term& term : terms[i]) {
      back.terms[modulo(term.offset, step)].push_back(
          {i % phases - phases * floor_div(term.offset, step), term.weight, i / phases});
    }
  }
  for (std::vector<Term>& phase : back.terms) {
    if (phase.empty()) phase.push_back({0, 0});
  }
  return back;
}

AxisFilter AxisFilter::restricted_to(Interval held, Interval made) const {
  AxisFilter part = *this;
  part.boundary = {held.size(), Mode::constant};
  part.results = made.size();
  part.skip += made.begin;
  part.shift -= held.begin;
  return part;
}

std::vector<Term> terms_of(std::span<const double> taps, Index first, Index spacing) {
  std::vector<Term> terms;
  for (Index j = 0; j < std::ssize(taps); ++j) {
    if (taps[j] != 0) terms.push_back({first + spacing * j, taps[j]});
  }
  if (terms.empty()) terms.push_back({0, 0});
  return terms;
}

std::vector<Term> centred_terms(std::span<const double> taps, Index spacing) {
  return terms_of(taps, -(std::ssize(taps) / 2) * spacing, spacing);
}

std::vector<Term> terms_of_both(std::vector<Term> first, const std::vector<Term>& second) {
  for (const Term& term : second) first.push_back({term.offset, term.weight, 1});
  return first;
}

FilteredNoise FilteredNoise::after(std::span<const double> taps) const {
  const Index length = std::ssize(taps);
  FilteredNoise next;
  next.by_lag_.assign((std::ssize(by_lag_) + length) / 2, 0);
  for (Index apart = 1 - length; apart < length; ++apart) {
    double overlap = 0;
    for (Index j = magnitude(apart); j < length; ++j)
      overlap += taps[j] * taps[j - magnitude(apart)];
    for (Index lag = 0; lag < std::ssize(next.by_lag_); ++lag)
      next.by_lag_[lag] += overlap * at(2 * lag + apart);
  }
  return next;
}

}  // namespace weft::wavelets
