// One pass of AxisFilters through memory, and the kernel with which any executor runs it.
#pragma once

#include <weft/sdk/executor.hpp>

#include <wavelets/filters/axis_filter.hpp>
#include <wavelets/filters/filter.hpp>

#include <array>

namespace weft::wavelets {

/// What a level does besides filtering.
enum class Finish : std::uint8_t {
  none,
  residual,      ///< There is one result. A second output gets the input less that result.
  complex,       ///< Each result but the first becomes two complex bands, as QuadsToComplex has it.
  from_complex,  ///< The reverse: each input but the first is given as two complex bands.
};

/// All arrays are dense, and seen as  outer x first axis [x second axis] x inner.  With two
/// filters, the first one's input or output is the higher digit of an array's number.
struct FilterPass {
  weft_dtype dtype;
  Index outer, inner;
  const AxisFilter* first;
  const AxisFilter* second;  ///< Null unless Kernels::filters_two_axes().
  Finish finish;             ///< Only with two filters; complex bands need an `inner` of 1.
  std::array<const void*, 7> inputs;
  std::array<void*, 7> outputs;
  Arena& arena;     ///< For the pass's scratch memory.
  bool is_dry_run;  ///< If so, the pass allocates its scratch memory and computes nothing.
};

/// A point is one element of one output.
template <class T>
struct FilterAlongAxis {
  static constexpr bool vectorises_itself = true;
  static constexpr bool baseline_only = true;

  std::array<const T*, 2> inputs;
  T* output;
  const Term* terms;
  std::array<int, 5> first_terms;  ///< Of each phase, and then the end of the last one's.
  Boundary boundary;
  Index results, inner, skip, shift;
  int phases, step;

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    const Index result = inner == 1 ? x : x / inner;
    const Index start = line * boundary.samples * inner + (x - result * inner);
    const Index k = (result + skip) >> (phases / 2);
    const Index phase = (result + skip) & (phases - 1);
    T sum = 0;
    for (int t = first_terms[phase]; t < first_terms[phase + 1]; ++t) {
      const Term term = terms[t];
      const Index n = boundary.source(step * k + term.offset + shift);
      const T* const input = term.input == 0 ? inputs[0] : inputs[1];
      const T sample = n == Boundary::zero ? 0 : input[start + n * inner];
      const T product = static_cast<T>(term.weight) * sample;
      sum = t == first_terms[phase] ? product : sum + product;
    }
    output[line * results * inner + x] = sum;
  }
};

/// Runs a pass of one filter.
template <Executor Ex>
void run_along_axis(Ex& ex, const FilterPass& pass) {
  const AxisFilter& filter = *pass.first;
  for (int output = 0; output < filter.outputs(); ++output) {
    std::vector<Term> terms;
    std::array<int, 5> first_terms{};
    for (int phase = 0; phase < filter.phases; ++phase) {
      for (const Term& term : filter.terms[output * filter.phases + phase]) terms.push_back(term);
      first_terms[phase + 1] = static_cast<int>(terms.size());
    }
    const Buffer<Term> table(pass.arena, std::ssize(terms));
    if (pass.is_dry_run) continue;
    ex.upload(table.data(), terms.data(), table.bytes());
    visit_float_type(pass.dtype, [&]<class T>(T) {
      const std::array inputs{static_cast<const T*>(pass.inputs[0]),
                              static_cast<const T*>(pass.inputs[1])};
      ex.for_each({.x = {0, filter.results * pass.inner}, .y = {0, pass.outer}, .cost = 4},
                  FilterAlongAxis<T>{inputs, static_cast<T*>(pass.outputs[output]), table.data(),
                                     first_terms, filter.boundary, filter.results, pass.inner,
                                     filter.skip, filter.shift, filter.phases, filter.step});
    });
  }
}

}  // namespace weft::wavelets
