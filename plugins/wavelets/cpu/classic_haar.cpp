// The textbook ways to compute one level of a 2-D Haar transform, each faster than the one before.
// They exist to be measured against each other and against `fused`.
#include <wavelets/cpu/passes.hpp>

namespace weft::wavelets::cpu {
namespace {

template <class T>
struct Plane {
  T* data;
  Index row_step, column_step = 1;

  T& operator()(Index y, Index x) const { return data[y * row_step + x * column_step]; }
  [[nodiscard]] Plane below(Index rows) const {
    return {data + rows * row_step, row_step, column_step};
  }
};

/// One channel of one image.
template <class T>
class HaarLevel {
 public:
  /// The elements of scratch memory that the pass's variant needs.
  static Index scratch_size(const Pass& pass) {
    const Level& level = pass.levels[0];
    const Index halves = 2 * level.axes[0].lows * level.axes[1].samples;
    if (pass.variant == Variant::blocked) return 0;
    return pass.variant == Variant::transposed ? 2 * halves : halves;
  }

  HaarLevel(Team& team, const Pass& pass, T* scratch, Index batch, Index channel)
      : team_(team),
        scratch_(scratch),
        filter_(pass.filter<T>()),
        down_(pass.levels[0].axes[0]),
        along_(pass.levels[0].axes[1]) {
    const Level& level = pass.levels[0];
    const Index row = level.slice_size(0);
    image_ = {static_cast<T*>(level.signal) + batch * down_.samples * row + channel, row,
              level.inner};
    for (int key = 0; key < 4; ++key) {
      const BandView& band = level.bands[key];
      bands_[key] = {band.as<T>() + batch * band.batch_steps[0] + channel, band.steps[0],
                     level.inner};
    }
  }

  /// Walks down each column, and so uses one number of every cache line that it touches.
  void row_column() const {
    through_halves([&](Plane<T> low, Plane<T> high) {
      in_parallel(along_.samples, [&](Index x) {
        analyse(
            down_, [&](Index y) { return image_(y, x); },
            [&](Index k, Pair<T> pair) { low(k, x) = pair.first, high(k, x) = pair.second; });
      });
    });
  }

  /// Transposes, filters the rows, and transposes back, in strips of one cache line.
  void transposed() const {
    const Index height = 2 * down_.lows;
    const Plane<T> turned{scratch_, height};
    const Plane<T> halved = turned.below(along_.samples);
    transpose(image_, turned, down_.samples, along_.samples);
    in_parallel(along_.samples, [&](Index x) {
      analyse(
          down_, [&](Index y) { return turned(x, y); },
          [&](Index k, Pair<T> pair) {
            halved(x, k) = pair.first, halved(x, down_.lows + k) = pair.second;
          });
    });
    const Plane<T> halves{scratch_, along_.samples};
    transpose(halved, halves, along_.samples, height);
    analyse_rows(halves, halves.below(down_.lows));
  }

  /// Row-column with its loops exchanged, so that both passes run through memory in order.
  void reordered() const {
    through_halves([&](Plane<T> low, Plane<T> high) {
      in_parallel(down_.lows, [&](Index k) {
        with_columns(k, [&](const auto& column) {
          for (Index x = 0; x < along_.samples; ++x) {
            const Pair<T> pair = column(x);
            low(k, x) = pair.first, high(k, x) = pair.second;
          }
        });
      });
    });
  }

  /// Filters both axes of each 2x2 block at once, which saves a pass through memory.
  void blocked() const {
    in_parallel(down_.lows, [&](Index k) {
      with_columns(k, [&](const auto& column) {
        const auto store_lows = store(0, k);
        const auto store_highs = store(2, k);
        const auto block = [&](Index x, Pair<T> left, Pair<T> right) {
          store_lows(x, haar(left.first, right.first));
          store_highs(x, haar(left.second, right.second));
        };
        const Index whole = along_.samples / 2;
        WEFT_VECTORISE
        for (Index x = 0; x < whole; ++x) block(x, column(2 * x), column(2 * x + 1));
        if (whole == along_.lows) return;
        const Extension beyond = along_.sample(2 * whole + 1);
        block(whole, column(2 * whole),
              {beyond.evaluate([&](Index x) { return column(x).first; }),
               beyond.evaluate([&](Index x) { return column(x).second; })});
      });
    });
  }

 private:
  template <class Task>
  void in_parallel(Index count, const Task& task) const {
    const Index parts = down_.samples * along_.samples < 32768 ? 1 : team_.size();
    team_.run(parts, [&](Index which) {
      const Interval part = Interval{0, count}.part(which, parts);
      run_with_baseline([&] {  // It inlines the whole task.
        for (Index i = part.begin; i < part.end; ++i) task(i);
      });
    });
  }

  /// The filter's own sum, with a length that the compiler knows.
  [[nodiscard]] Pair<T> haar(T even, T odd) const {
    return Filter<T>{taps_.data(), 2, false}([&](int j) { return j == 0 ? even : odd; });
  }

  template <class Sample, class Store>
  void analyse(const Axis& axis, const Sample& x, const Store& store) const {
    const Index whole = axis.samples / 2;
    WEFT_VECTORISE
    for (Index k = 0; k < whole; ++k) store(k, haar(x(2 * k), x(2 * k + 1)));
    if (whole < axis.lows) store(whole, haar(x(2 * whole), axis.sample(2 * whole + 1).evaluate(x)));
  }

  /// Gives `use` a function from x to coefficient k of column x.
  template <class Use>
  void with_columns(Index k, const Use& use) const {
    if (2 * k + 1 < down_.samples) {
      use([&](Index x) { return haar(image_(2 * k, x), image_(2 * k + 1, x)); });
    } else {
      const Extension beyond = down_.sample(2 * k + 1);
      use([&](Index x) {
        return haar(image_(2 * k, x), beyond.evaluate([&](Index y) { return image_(y, x); }));
      });
    }
  }

  [[nodiscard]] auto store(int key, Index y) const {
    return [low = bands_[key], high = bands_[key + 1], y](Index k, Pair<T> pair) {
      low(y, k) = pair.first, high(y, k) = pair.second;
    };
  }

  void analyse_rows(Plane<T> low, Plane<T> high) const {
    in_parallel(down_.lows, [&](Index y) {
      analyse(along_, [&](Index x) { return low(y, x); }, store(0, y));
      analyse(along_, [&](Index x) { return high(y, x); }, store(2, y));
    });
  }

  template <class AnalyseColumns>
  void through_halves(const AnalyseColumns& analyse_columns) const {
    const Plane<T> low{scratch_, along_.samples};
    analyse_columns(low, low.below(down_.lows));
    analyse_rows(low, low.below(down_.lows));
  }

  void transpose(Plane<T> from, Plane<T> to, Index rows, Index columns) const {
    constexpr Index side = 64 / sizeof(T);
    in_parallel(ceil_div(rows, side), [&](Index strip) {
      const Interval tall = Interval{0, side}.shifted(strip * side) & Interval{0, rows};
      for (Index x = 0; x < columns; ++x) {
        for (Index y = tall.begin; y < tall.end; ++y) to(x, y) = from(y, x);
      }
    });
  }

  Team& team_;
  T* scratch_;
  Filter<T> filter_;
  std::array<T, 4> taps_{filter_.taps[0], filter_.taps[1], filter_.taps[2], filter_.taps[3]};
  Axis down_, along_;
  Plane<T> image_{};
  std::array<Plane<T>, 4> bands_{};
};

}  // namespace

void run_classic_haar(Team& team, const Pass& pass) {
  const Index channels = pass.levels[0].inner;
  visit_float_type(pass.dtype, [&]<class T>(T) {
    const Buffer<T> scratch(pass.arena, HaarLevel<T>::scratch_size(pass));
    if (pass.is_dry_run) return;
    for (Index plane = 0; plane < pass.levels[0].batches[0] * channels; ++plane) {
      const HaarLevel<T> level(team, pass, scratch.data(), plane / channels, plane % channels);
      if (pass.variant == Variant::row_column) level.row_column();
      if (pass.variant == Variant::transposed) level.transposed();
      if (pass.variant == Variant::reordered) level.reordered();
      if (pass.variant == Variant::blocked) level.blocked();
    }
  });
}

}  // namespace weft::wavelets::cpu
