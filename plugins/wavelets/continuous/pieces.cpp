#include <wavelets/continuous/pieces.hpp>

#include <bit>

namespace weft::wavelets::continuous {
namespace {

Index power_of_two_from(Index least) {
  return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(least)));
}

}  // namespace

// Three quarters of a block are results, so that each hop divides all longer ones. A short signal
// is one block.
Blocking blocking_for(const Setup& setup, double scale) {
  const Interval delays = setup.method->delays(scale);
  const Index reach = greater(-delays.begin, delays.end - 1);
  const Index length = power_of_two_from(greater<Index>(8 * reach, 1024));
  const Index whole = power_of_two_from(greater(setup.samples + 2 * reach, Blocking::least_length));
  if (whole <= length) return {whole, (whole - setup.samples) / 2, setup.samples};
  return {length, length / 8, length / 4 * 3};
}

Pieces::Pieces(const Setup& setup, Index rows, Index results) : setup_(setup) {
  Index hop = 1;
  Index length = 1;
  for (const Scale& scale : setup.scales) {
    const Blocking blocking = blocking_for(setup, scale.scale);
    hop = greater(hop, blocking.hop);
    length = greater(length, blocking.length);
    margin_ = greater(margin_, blocking.margin);
  }
  const Index affordable = results / rows / setup.inner;
  samples_each_ = lesser(greater<Index>(affordable / hop, 1) * hop, setup.samples);
  stretches_ = ceil_div(setup.samples, samples_each_);
  if (stretches_ == 1)
    outer_each_ = std::clamp<Index>(affordable / greater(setup.samples, length), 1, setup.outer);
}

Piece Pieces::operator[](Index index) const {
  const Interval outer = Interval{0, outer_each_}.shifted(index / stretches_ * outer_each_) &
                         Interval{0, setup_.outer};
  const Interval all{0, setup_.samples};
  const Interval samples =
      Interval{0, samples_each_}.shifted(index % stretches_ * samples_each_) & all;
  const Interval columns{ceil_div(samples.begin, setup_.step), ceil_div(samples.end, setup_.step)};
  const Index inner = setup_.inner;
  const Index start = (outer.begin * setup_.columns() + columns.begin) * inner;
  return {.signals = {outer.begin * inner, outer.end * inner},
          .samples = samples,
          .columns = columns,
          .needed = samples.grown(margin_) & all,
          .elements = {start, start + outer.size() * columns.size() * inner}};
}

Index Pieces::most_needed() const {
  return outer_each_ * setup_.inner * lesser(samples_each_ + 2 * margin_, setup_.samples);
}

Index Pieces::most_elements() const {
  return outer_each_ * setup_.inner * ceil_div(samples_each_, setup_.step);
}

}  // namespace weft::wavelets::continuous
