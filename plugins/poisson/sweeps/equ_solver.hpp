// `--method equ`: sweeps over a list of the unknowns, so that known pixels cost nothing.
//
// Each colour's unknowns are labelled in row order from 1. Label 0 stands for every known pixel,
// and its u stays zero. The arithmetic is the same as that of `grid`, operation for operation.
#pragma once

#include <poisson/sweeps/relaxation.hpp>
#include <poisson/sweeps/storage.hpp>

#include <array>
#include <limits>
#include <vector>

namespace weft::poisson {

/// Gives a kernel the label of each pixel of one colour.
struct Labels {
  Field<float> degree;
  Field<Index> unknowns_before;
  Interval rows;

  WEFT_KERNEL Label operator()(Index i, Index y) const {
    return rows.contains(y) && degree(i, y) > 0 ? static_cast<Label>(unknowns_before(i, y) + 1) : 0;
  }
};

namespace kernels {

/// Writes 1 at each unknown and 0 elsewhere, and returns that flag so that it can be summed.
struct FlagUnknowns {
  static constexpr bool baseline_only = true;

  Field<float> degree;
  Field<Index> flag;

  WEFT_KERNEL double operator()(Index i, Index y, Index /*plane*/) const {
    flag(i, y) = degree(i, y) > 0 ? 1 : 0;
    return degree(i, y) > 0 ? 1 : 0;
  }
};

template <int lanes>
struct ListUnknowns {
  static constexpr bool baseline_only = true;

  Colour colour;
  Labels own, other;
  Field<double> exact_f;
  double screening;
  Neighbours* neighbours;
  float* weight;
  Channels<lanes>* f;

  WEFT_KERNEL void operator()(Index i, Index y, Index /*plane*/) const {
    const Label k = own(i, y);
    if (k == 0) return;
    const Index right = i + parity(colour, y);
    neighbours[k] = {other(i, y - 1), other(i, y + 1), other(right - 1, y), other(right, y)};
    weight[k] = relaxation_weight(own.degree(i, y), screening);
    f[k] = {};
    for (int c = 0; c < lesser(lanes, 3); ++c) f[k].value[c] = static_cast<float>(exact_f(i, y, c));
  }
};

/// In a run of unknowns, each has the weight of the one before, and the next label on all four
/// sides. Writes the length of the run from each unknown on.
struct MeasureRuns {
  static constexpr bool baseline_only = true;
  static constexpr bool vectorises_itself = true;

  const Index* first_label;
  const Neighbours* neighbours;
  const float* weight;
  Label* run_lengths;

  WEFT_KERNEL void operator()(Index /*x*/, Index y, Index /*plane*/) const {
    for (Index k = first_label[y + 1] - 1; k >= first_label[y]; --k) {
      const auto follows = [&](Label Neighbours::* side) {
        return neighbours[k + 1].*side == neighbours[k].*side + 1;
      };
      const bool goes_on = k + 1 < first_label[y + 1] && weight[k + 1] == weight[k] &&
                           follows(&Neighbours::up) && follows(&Neighbours::down) &&
                           follows(&Neighbours::left) && follows(&Neighbours::right);
      run_lengths[k] = goes_on ? run_lengths[k + 1] + 1 : 1;
    }
  }
};

/// u = (f + N u) / degree, on the n-th unknown of row y, which moves 68 bytes if nothing is in
/// cache. With `in_runs` it does all of row y, and reads the labels only once for each run: 48
/// bytes.
template <int lanes, bool in_runs>
struct RelaxList {
  static constexpr bool vectorises_itself = true;

  const Index* first_label;  // The label of each row's first unknown.
  const Neighbours* neighbours;
  const Label* run_lengths;
  const float* weight;
  const Channels<lanes>*f, *u_opposite;
  Channels<lanes>* u;

  WEFT_KERNEL void operator()(Index n, Index y, Index /*plane*/) const {
    if constexpr (in_runs) {
      for (Index k = first_label[y]; k < first_label[y + 1]; k += run_lengths[k]) {
        if (run_lengths[k] == 1) {
          relax(k, lanes, u[k].value.data());
        } else {
          relax(k, lanes * Index{run_lengths[k]}, reinterpret_cast<float*>(u + k));
        }
      }
    } else {
      const Index k = first_label[y] + n;
      Channels<lanes> relaxed;
      relax(k, lanes, relaxed.value.data());
      u[k] = relaxed;
    }
  }

  /// So many channels from those of unknown k on.
  WEFT_KERNEL void relax(Index k, Index channels, float* __restrict to) const {
    const Neighbours q = neighbours[k];
    const float w = weight[k];
    const auto at = [](const Channels<lanes>* first, Index c) {
      return reinterpret_cast<const float*>(first)[c];
    };
    for (Index c = 0; c < channels; ++c) {
      const float sum = (at(u_opposite + q.up, c) + at(u_opposite + q.down, c)) +
                        (at(u_opposite + q.left, c) + at(u_opposite + q.right, c));
      to[c] = (at(f + k, c) + sum) * w;
    }
  }
};

template <int lanes>
struct Scatter {
  static constexpr bool baseline_only = true;

  Labels labels;
  const Channels<lanes>* u;
  Field<double> to;

  WEFT_KERNEL void operator()(Index i, Index y, Index c) const {
    to(i, y, c) = u[labels(i, y)].value[c];
  }
};

}  // namespace kernels

template <Executor Ex, int lanes>
class EquSolver final : public Relaxation<Ex> {
 public:
  /// The equation must outlive it.
  EquSolver(const Domain<Ex>& domain, const Equation& equation)
      : domain_(domain),
        rows_(domain.decomposition().swept_rows()),
        storage_(domain.arena(), domain.region(), domain.decomposition()) {
    for (const Colour colour : both_colours) label(colour, equation.degree[colour]);
    for (const Colour colour : both_colours) {
      const List& list = storage_.lists[colour];
      domain.for_each(
          domain.single_plane_spans(domain.halo() - 1),
          kernels::ListUnknowns<lanes>{colour, labels_[colour], labels_[opposite(colour)],
                                       equation.f[colour], equation.screening,
                                       list.neighbours.data(), list.weight.data(), list.f.data()});
      if constexpr (in_runs) {
        domain.for_each({.x = {0, 1}, .y = rows_, .cost = domain.width()},
                        kernels::MeasureRuns{list.first_label.data(), list.neighbours.data(),
                                             list.weight.data(), list.run_lengths.data()});
      }
    }
  }

  void relax(int chain, Colour first, Index half_sweeps) override {
    const auto launch = [&](Colour colour) {
      const List& list = storage_.lists[colour];
      return Launch{Range{{0, domain_.width()}, rows_, 1, list.spans.data()},
                    kernels::RelaxList<lanes, in_runs>{
                        list.first_label.data(), list.neighbours.data(), list.run_lengths.data(),
                        list.weight.data(), list.f.data(),
                        storage_.lists[opposite(colour)].u[chain].data(), list.u[chain].data()}};
    };
    // An unknown's index in its row does not locate its neighbours, so a tile takes whole rows.
    alternate(domain_.executor(), launch(first), launch(opposite(first)), half_sweeps,
              Tile{.rows = 8, .columns = domain_.width()});
  }

  void start_exchange(Exchange<Ex>& halos, int chain, Colour colour) override {
    const List& list = storage_.lists[colour];
    domain_.start_exchange_of_rows(
        halos, [&](Index y) { return list.u[chain].data() + first_label_[colour][y]; },
        domain_.halo() - 1);
  }

  void copy(int chain, Colour colour, Field<double> to) override {
    const List& list = storage_.lists[colour];
    domain_.for_each(domain_.spans(),
                     kernels::Scatter<lanes>{labels_[colour], list.u[chain].data(), to});
  }

 private:
  using List = UnknownList<lanes>;

  /// A GPU has a thread for each unknown.
  static constexpr bool in_runs = Ex::shares_host_memory;

  /// Numbers the unknowns of one colour, and sets their u to zero.
  void label(Colour colour, Field<float> degree) {
    Ex& ex = domain_.executor();
    List& list = storage_.lists[colour];
    list.unknowns_before.clear_margins(ex);
    labels_[colour] = {degree, list.unknowns_before, rows_};
    const std::vector<double> counts =
        reduce_rows(ex, {{0, domain_.width()}, rows_}, Sum{},
                    kernels::FlagUnknowns{degree, list.unknowns_before});
    ex.exclusive_scan(list.unknowns_before.row(rows_.begin),
                      list.unknowns_before.row_bytes(rows_.size()) / Index{sizeof(Index)});

    std::vector<Interval> spans(domain_.height());
    std::vector<Index>& first_label = first_label_[colour];
    first_label.assign(domain_.height() + 1, 1);
    for (Index y = rows_.begin; y < rows_.end; ++y) {
      const auto count = static_cast<Index>(counts[y - rows_.begin]);
      spans[y].end = in_runs ? 1 : count;
      first_label[y + 1] = first_label[y] + count;
    }
    const Index size = first_label[rows_.empty() ? 0 : rows_.end];
    if (size > std::numeric_limits<Label>::max()) {
      throw InputError("the mask is too large for --method equ; use grid or multigrid");
    }
    ex.upload(list.first_label.data(), first_label.data(), list.first_label.bytes());
    ex.upload(list.spans.data(), spans.data(), list.spans.bytes());
    for (const auto& u : list.u) ex.zero(u.data(), size * Index{sizeof(Channels<lanes>)});
  }

  const Domain<Ex>& domain_;
  Interval rows_;
  EquStorage<lanes> storage_;

  // Both are indexed by colour.
  std::array<Labels, 2> labels_;
  std::array<std::vector<Index>, 2> first_label_;  // The host's copy of each list's first_label.
};

}  // namespace weft::poisson
