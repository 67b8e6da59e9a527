// A rank's slab of a grid, with a margin around it so that stencils need no tests at the edges.
#pragma once

#include <weft/sdk/executor.hpp>

namespace weft {

/// What a kernel sees of a Grid. Rows have their global numbers.
template <class T>
struct Field {
  T* data = nullptr;  ///< Column 0 of plane 0 in `first_row`.
  Index first_row = 0, row_stride = 0, plane_stride = 0;

  WEFT_KERNEL T& operator()(Index x, Index y, Index plane = 0) const {
    return data[(y - first_row) * row_stride + plane * plane_stride + x];
  }
};

/// All planes of a row lie together, so a run of rows is one stretch of memory to exchange.
template <class T>
class Grid {
 public:
  /// Columns on either side that may be read, and are zero unless a kernel writes them.
  static constexpr Index margin = 4;

  Grid() = default;

  /// Only allocates, so it suits Arena::measure(). Call clear_margins() before a kernel reads it.
  Grid(Arena& arena, Index width, Interval rows, Index planes, Index halo)
      : rows_(rows.grown(halo)),
        width_(width),
        halo_(halo),
        pitch_(pitch_for(width)),
        planes_(planes),
        storage_(arena, alignment + rows_.size() * planes * pitch_) {}

  /// Allocates, and clears the margins.
  template <Executor Ex>
  Grid(Ex& ex, Index width, Interval rows, Index planes, Index halo)
      : Grid(ex.arena(), width, rows, planes, halo) {
    clear_margins(ex);
  }

  /// Zeroes the margin and the halo rows on either side. The rest is uninitialised afterwards.
  template <Executor Ex>
  void clear_margins(Ex& ex) {
    if (rows_.empty()) return;
    if constexpr (Ex::shares_host_memory) {
      const Interval own = rows_.grown(-halo_);
      ex.zero(storage_.data(), alignment * Index{sizeof(T)} + row_bytes(halo_));
      ex.zero(row(own.end), row_bytes(halo_));
      ex.for_each({{width_, pitch_}, own, planes_}, Clear{field()});
    } else {
      zero(ex);  // On a device, one call costs less than three that write less.
    }
  }

  [[nodiscard]] static Index pitch_for(Index width) {
    return round_up(width + 2 * margin, alignment);
  }

  [[nodiscard]] Field<T> field() const {
    return {storage_.data() + alignment, rows_.begin, planes_ * pitch_, pitch_};
  }
  operator Field<T>() const { return field(); }

  [[nodiscard]] const Buffer<T>& storage() const { return storage_; }
  [[nodiscard]] Index planes() const { return planes_; }
  [[nodiscard]] T* row(Index y) const { return &field()(0, y); }
  [[nodiscard]] Index row_bytes(Index rows) const {
    return rows * planes_ * pitch_ * Index{sizeof(T)};
  }

  template <Executor Ex>
  void zero(Ex& ex) {
    ex.zero(storage_.data(), storage_.bytes());
  }

 private:
  static constexpr Index alignment = 8;  // Elements: one AVX vector of floats.

  struct Clear {
    Field<T> field;
    WEFT_KERNEL void operator()(Index x, Index y, Index plane) const { field(x, y, plane) = T{}; }
  };

  Interval rows_;
  Index width_ = 0, halo_ = 0, pitch_ = 0, planes_ = 0;
  Buffer<T> storage_;
};

}  // namespace weft
