#include <wavelets/steps/adjoint.hpp>

#include <wavelets/arrays/slabs.hpp>
#include <wavelets/cascade.hpp>
#include <wavelets/kernels/launch.hpp>
#include <wavelets/steps/filter_level.hpp>

namespace weft::wavelets {
namespace {

/// Coefficient k is the sum over j of  taps[j] x[2k - left_reach + j].
AxisFilter decimating_filter(const Layout& step, const Boundary& boundary,
                             const FilterBank::Taps& low, const FilterBank::Taps& high) {
  const Axis axis = step.axis(1, 0);
  return {.axis = step.axes()[0],
          .boundary = boundary,
          .results = axis.lows,
          .terms = {terms_of(low, -axis.left_reach), terms_of(high, -axis.left_reach)},
          .step = 2};
}

/// What the coefficients took from the positions `outside` the signal, as entries for the `own`
/// samples from which those were made.
std::vector<SparseEntry> entries_of_extension(const Axis& axis, const AxisFilter& analysis,
                                              Interval outside, Interval own) {
  std::vector<SparseEntry> entries;
  for (Index i = outside.begin; i < outside.end; ++i) {
    const Extension made = axis.sample(i);
    const std::array<std::pair<Index, Index>, 3> sources{
        {{made.index, made.weight}, {0, made.first}, {made.end, made.last}}};
    for (const auto& [sample, weight] : sources) {
      for (int high = 0; high < 2 && weight != 0 && own.contains(sample); ++high) {
        for (const Term& term : analysis.terms[high]) {
          const Index k = floor_div(i - term.offset, 2);
          if (2 * k + term.offset != i || k < 0 || k >= axis.lows) continue;
          entries.push_back(
              {sample - own.begin, k, static_cast<double>(weight) * term.weight, high == 1});
        }
      }
    }
  }
  return entries;
}

void add_entries(Kernels& kernels, Communicator& ranks, int axis, std::vector<SparseEntry> entries,
                 const Bands& halves, const Tensor& signal) {
  Pyramid near{halves, {}};
  if (axis == 0 && ranks.ranks() > 1) {
    Interval rows;
    for (const SparseEntry& entry : entries)
      rows = rows | Interval{entry.coefficient, entry.coefficient + 1};
    for (SparseEntry& entry : entries) entry.coefficient -= rows.begin;
    near = {};
    for (const Tensor& half : halves) near.add(fetch_rows(kernels, ranks, half, rows));
  }
  if (entries.empty()) return;
  const Buffer<SparseEntry> table = kernels.put(entries);
  const Index inner = inner_size(signal, axis);
  visit_float_type(signal.dtype(), [&]<class T>(T) {
    kernels.launch({.x = {0, inner}, .y = {0, outer_size(signal, axis)}, .cost = table.size()},
                   {AddSparse<T>{near.bands[0].data<T>(), near.bands[1].data<T>(), signal.data<T>(),
                                 near.bands[0].shape(axis), signal.shape(axis), inner, table.data(),
                                 table.size()}});
  });
}

}  // namespace

// Synthesis drops the samples that fall outside, so its transpose takes them as zeros.
void adjoint_of_synthesis(Kernels& kernels, Communicator& ranks, const Layout& step,
                          const Tensor& signal, const Bands& halves) {
  const Index samples = step.axis(1, 0).samples;
  const Boundary boundary = step.mode() == Mode::periodization
                                ? Boundary{samples, Mode::periodic, 0, samples % 2, true}
                                : Boundary{samples, Mode::zero};
  const AxisFilter filter =
      decimating_filter(step, boundary, step.bank().rec_lo, step.bank().rec_hi);
  filter_level(kernels, ranks, {&filter, 1}, {signal}, halves);
}

// Analysis extends the signal and then filters it. The transpose filters back, and then folds what
// falls outside onto the samples that the extension was made from.
void adjoint_of_analysis(Kernels& kernels, Communicator& ranks, const Layout& step,
                         const Bands& halves, const Tensor& signal) {
  const Axis axis = step.axis(1, 0);
  const FilterBank& bank = step.bank();
  const AxisFilter analysis = decimating_filter(step, {axis.samples, Mode::zero},
                                                reversed(bank.dec_lo), reversed(bank.dec_hi));
  const AxisFilter back = analysis.transposed(Mode::zero);
  filter_level(kernels, ranks, {&back, 1}, halves, {signal});

  const Interval read = axis.samples_for({0, axis.lows});
  const Interval own = analysis.axis == 0 ? rows_in(signal) : Interval{0, axis.samples};
  for (const Interval outside : {Interval{read.begin, 0}, Interval{axis.samples, read.end}}) {
    add_entries(kernels, ranks, analysis.axis, entries_of_extension(axis, analysis, outside, own),
                halves, signal);
  }
}

}  // namespace weft::wavelets
