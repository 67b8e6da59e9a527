#include <poisson/cpu/tiles.hpp>

#include <array>
#include <vector>

namespace weft::poisson::kernels {
namespace {

/// u and f of both colours then take 37 KB.
constexpr Tile default_tile{.rows = 8, .columns = 256};

/// Tiles are skewed in units of this many columns, so that they slide by whole cache lines.
constexpr Index unit = GridStorage::line / SkewedTask::column_slide;

template <int lanes>
struct VectorOf {
  // NOLINTNEXTLINE(modernize-use-using): GCC ignores the attribute on an alias.
  typedef float Type __attribute__((vector_size(4 * lanes)));

  /// A vector at any float's address.
  struct [[gnu::packed, gnu::may_alias]] Stored {
    Type value;
  };
};

/// Relaxes one vector's columns from the top row down. A vector of the other colour is loaded once,
/// and serves three rows. So an update takes 3 loads and a store.
template <int lanes, bool has_free_boundary>
void relax_columns(const RelaxGrid<has_free_boundary>& kernel, Index i, Interval rows,
                   Index plane) {
  using Vector = typename VectorOf<lanes>::Type;
  using Stored = typename VectorOf<lanes>::Stored;
  const auto at = [](const float* first) { return reinterpret_cast<const Stored*>(first); };
  const Index stride = kernel.u.row_stride;
  const float* other = &kernel.u_opposite(i, rows.begin, plane);
  const float* f = &kernel.f(i, rows.begin, plane);
  const float* weight = &kernel.weight(i, rows.begin);
  float* u = &kernel.u(i, rows.begin, plane);
  Index side = parity(kernel.colour, rows.begin) == 1 ? 1 : -1;
  Vector above = at(other - stride)->value;
  Vector centre = at(other)->value;
  for (Index y = rows.begin; y < rows.end; ++y, other += stride, f += stride, u += stride) {
    const Vector below = at(other + stride)->value;
    const Vector own = at(f)->value;
    Vector value = own + ((above + below) + (centre + at(other + side)->value));
    if constexpr (has_free_boundary) {
      value *= at(weight)->value;
      weight += kernel.weight.row_stride;
    } else {
      value *= kernel.inner_weight;
    }
    reinterpret_cast<Stored*>(u)->value =
        own == own ? value : Vector{};  // NOLINT(*-redundant-expression)
    above = centre;
    centre = below;
    side = -side;
  }
}

/// `reach` gives, for each row, the columns that the spans of a tile from that row on cover.
template <int lanes, class Relax>
void relax_task(const SkewedTask& task, const Launch<Relax>& first, const Launch<Relax>& second,
                const Interval* reach) {
  const std::array<Relax, 2> kernels{first.kernel, second.kernel};
  const Interval swept = first.range.y;
  task.for_each_block([&](Index turn, Interval units, Interval all_rows, Index plane) {
    const Interval rows = all_rows & swept;
    if (rows.empty()) return;
    const Interval columns =
        Interval{units.begin * unit, units.end * unit}.shifted(GridStorage::first_column) &
        reach[rows.begin - swept.begin];
    for (Index i = columns.begin; i < columns.end; i += lanes)
      relax_columns<lanes>(kernels[turn % 2], i, rows, plane);
  });
}

#ifdef __x86_64__
template <class Body>
[[gnu::flatten, gnu::target("avx512f,avx512vl,avx512dq,avx512bw")]] void run_avx512(
    const Body& body) {
  body();
}
#endif

template <class Relax>
void relax_in_tiles(CpuExecutor& ex, const Launch<Relax>& first, const Launch<Relax>& second,
                    Index count, Tile tile) {
  constexpr Index line = GridStorage::line;
  constexpr Index first_column = GridStorage::first_column;
  const Range& range = first.range;
  if (tile.rows == 0) tile.rows = default_tile.rows;
  tile.columns = ceil_div(tile.columns > 0 ? tile.columns : default_tile.columns, unit);

  std::vector<Interval> reach(range.y.size());
  for (Index y = range.y.begin; y < range.y.end; ++y) {
    Interval all;
    for (Index row = y; row < lesser(y + tile.rows, range.y.end); ++row) all = all | range.row(row);
    if (all.empty()) continue;
    all = all.shifted(-first_column);
    reach[y - range.y.begin] =
        Interval{all.begin / line * line, round_up(all.end, line)}.shifted(first_column);
  }
  const Range units{{0, round_up(range.x.end - first_column, line) / unit}, range.y, range.planes};
  skew_in_time(ex.team(), units, count, tile, [&](const SkewedTask& task) {
#ifdef __x86_64__
    if (ex.simd() == Simd::avx512)
      return run_avx512([&] { relax_task<16>(task, first, second, reach.data()); });
    if (ex.simd() == Simd::avx2)
      return detail::run_avx2([&] { relax_task<8>(task, first, second, reach.data()); });
#endif
    run_with_baseline([&] { relax_task<4>(task, first, second, reach.data()); });
  });
}

}  // namespace

void run_half_sweeps(CpuExecutor& ex, const Launch<RelaxGrid<false>>& first,
                     const Launch<RelaxGrid<false>>& second, Index count, Tile tile) {
  relax_in_tiles(ex, first, second, count, tile);
}

void run_half_sweeps(CpuExecutor& ex, const Launch<RelaxGrid<true>>& first,
                     const Launch<RelaxGrid<true>>& second, Index count, Tile tile) {
  relax_in_tiles(ex, first, second, count, tile);
}

}  // namespace weft::poisson::kernels
