// `--method equ`: sweeps over a list of the unknowns, so that known pixels cost nothing.
//
// Each colour's unknowns are labelled in row order from 1. Label 0 stands for every known pixel,
// and its u stays zero. The arithmetic is grid's, operation for operation.
#pragma once

#include <poisson/sweeps/relaxation.hpp>

#include <array>
#include <cstdint>
#include <limits>
#include <vector>

namespace weft::poisson {

using Label = std::uint32_t;

struct alignas(16) Neighbours {
  Label up, down, left, right;
};

/// The channels of one unknown, side by side so that one vector holds them. RGB is padded to 4.
template <int lanes>
struct alignas(lanes * sizeof(float)) Channels {
  std::array<float, lanes> value;
};

/// What a kernel sees of one colour's labels.
struct Labels {
  Field<float> degree;
  Field<Index> unknowns_before;
  Interval rows;

  WEFT_KERNEL Label operator()(Index i, Index y) const {
    return rows.contains(y) && degree(i, y) > 0 ? static_cast<Label>(unknowns_before(i, y) + 1) : 0;
  }
};

namespace kernels {

/// Also returns the flag, to be counted.
struct FlagUnknowns {
  Field<float> degree;
  Field<Index> flag;

  WEFT_KERNEL double operator()(Index i, Index y, Index /*plane*/) const {
    flag(i, y) = degree(i, y) > 0 ? 1 : 0;
    return degree(i, y) > 0 ? 1 : 0;
  }
};

template <int lanes>
struct ListUnknowns {
  Colour colour;
  Labels own, other;
  Field<double> exact_f;
  Neighbours* neighbours;
  float* weight;
  Channels<lanes>* f;

  WEFT_KERNEL void operator()(Index i, Index y, Index /*plane*/) const {
    const Label k = own(i, y);
    if (k == 0) return;
    const Index right = i + parity(colour, y);
    neighbours[k] = {other(i, y - 1), other(i, y + 1), other(right - 1, y), other(right, y)};
    weight[k] = relaxation_weight(own.degree(i, y));
    f[k] = {};
    for (int c = 0; c < lesser(lanes, 3); ++c) f[k].value[c] = static_cast<float>(exact_f(i, y, c));
  }
};

/// u = (f + N u) / degree, on the n-th unknown of row y.  68 bytes if nothing is in cache.
template <int lanes>
struct RelaxList {
  static constexpr bool vectorises_itself = true;  // Across unknowns it would take gathers.

  const Index* first_label;  // Of each row.
  const Neighbours* neighbours;
  const float* weight;
  const Channels<lanes>*f, *around;
  Channels<lanes>* u;

  WEFT_KERNEL void operator()(Index n, Index y, Index /*plane*/) const {
    const Index k = first_label[y] + n;
    const Neighbours& q = neighbours[k];
    const float w = weight[k];
    Channels<lanes> relaxed;
    WEFT_UNROLL
    for (int c = 0; c < lanes; ++c) {
      const float sum = (around[q.up].value[c] + around[q.down].value[c]) +
                        (around[q.left].value[c] + around[q.right].value[c]);
      relaxed.value[c] = (f[k].value[c] + sum) * w;
    }
    u[k] = relaxed;
  }
};

template <int lanes>
struct Scatter {
  Labels labels;
  const Channels<lanes>* u;
  Field<double> to;

  WEFT_KERNEL void operator()(Index i, Index y, Index c) const {
    to(i, y, c) = u[labels(i, y)].value[c];
  }
};

}  // namespace kernels

template <Executor Ex, int lanes>
class EquSolver final : public Relaxation {
 public:
  /// The equation must outlive it.
  EquSolver(const Domain<Ex>& domain, const Equation& equation, int chains)
      : domain_(domain), rows_(domain.rows_within(domain.halo() - 1)) {
    for (const Colour colour : both_colours) label(lists_[colour], equation.degree[colour], chains);
    for (const Colour colour : both_colours) {
      const List& list = lists_[colour];
      domain.for_each(domain.flat_spans(domain.halo() - 1),
                      kernels::ListUnknowns<lanes>{
                          colour, list.labels, lists_[opposite(colour)].labels, equation.f[colour],
                          list.neighbours.data(), list.weight.data(), list.f.data()});
    }
  }

  void relax(int chain, Colour first, Index turns) override {
    const auto launch = [&](Colour colour) {
      const List& list = lists_[colour];
      return Launch{Range{{0, domain_.width()}, rows_, 1, list.spans.data()},
                    kernels::RelaxList<lanes>{list.first_label.data(), list.neighbours.data(),
                                              list.weight.data(), list.f.data(),
                                              lists_[opposite(colour)].u[chain].data(),
                                              list.u[chain].data()}};
    };
    // An unknown's place in its row says nothing of its neighbours', so a tile takes whole rows.
    alternate(domain_.executor(), launch(first), launch(opposite(first)), turns,
              Tile{.rows = 2, .columns = domain_.width()});
  }

  void exchange(int chain, Colour colour) override {
    const List& list = lists_[colour];
    domain_.exchange_rows([&](Index y) { return list.u[chain].data() + list.row_starts[y]; },
                          domain_.halo() - 1);
  }

  void copy(int chain, Colour colour, Field<double> to) override {
    const List& list = lists_[colour];
    domain_.for_each(domain_.spans(),
                     kernels::Scatter<lanes>{list.labels, list.u[chain].data(), to});
  }

 private:
  /// The unknowns of one colour.
  struct List {
    Grid<Index> unknowns_before;
    Labels labels;
    std::vector<Index> row_starts;  // The host's copy of first_label.
    Buffer<Index> first_label;
    Buffer<Interval> spans;
    Buffer<Neighbours> neighbours;
    Buffer<float> weight;
    Buffer<Channels<lanes>> f;
    std::vector<Buffer<Channels<lanes>>> u;
  };

  void label(List& list, Field<float> degree, int chains) {
    Ex& ex = domain_.executor();
    list.unknowns_before = domain_.template grid<Index>();
    list.labels = {degree, list.unknowns_before, rows_};
    const std::vector<double> counts =
        reduce_rows(ex, {{0, domain_.width()}, rows_}, Sum{},
                    kernels::FlagUnknowns{degree, list.unknowns_before});
    ex.exclusive_scan(list.unknowns_before.row(rows_.begin),
                      list.unknowns_before.row_bytes(rows_.size()) / Index{sizeof(Index)});

    std::vector<Interval> spans(domain_.height());
    list.row_starts.assign(domain_.height() + 1, 1);
    for (Index y = rows_.begin; y < rows_.end; ++y) {
      spans[y].end = static_cast<Index>(counts[y - rows_.begin]);
      list.row_starts[y + 1] = list.row_starts[y] + spans[y].end;
    }
    const Index size = list.row_starts[rows_.empty() ? 0 : rows_.end];
    if (size > std::numeric_limits<Label>::max()) {
      throw InputError("the mask is too large for --method equ; use grid or multigrid");
    }
    list.first_label = upload(ex, list.row_starts);
    list.spans = upload(ex, spans);
    list.neighbours = {ex.arena(), size};
    list.weight = {ex.arena(), size};
    list.f = {ex.arena(), size};
    for (int chain = 0; chain < chains; ++chain) {
      const auto& u = list.u.emplace_back(ex.arena(), size);
      ex.zero(u.data(), u.bytes());
    }
  }

  const Domain<Ex>& domain_;
  Interval rows_;
  std::array<List, 2> lists_;
};

}  // namespace weft::poisson
