// One rank's particles, sorted by cell. Before and after its own particles lie ghosts, which are
// copies of the particles in the neighbours' nearest planes. All are in the order that a single
// process would have.
#pragma once

#include <flip/grid/fields.hpp>
#include <flip/particles/particle_view.hpp>

namespace weft::flip {

class ParticleKernels;

/// The buffers that a sort fills: each particle's cell, and its index before the sort.
struct SortKeys {
  SortKeys(Arena& arena, Index count) : cells(arena, count), order(arena, count) {}

  Buffer<std::uint32_t> cells, order;
};

/// The positions of a rank's own particles before they move: all x, then all y, then all z.
struct StartPositions {
  StartPositions() = default;
  StartPositions(Arena& arena, Index count) : coordinates(arena, 3 * count) {}

  Buffer<float> coordinates;
};

class Particles {
 public:
  /// Only allocates. The slab must outlive the particles.
  Particles(Arena& arena, const GridSlab& slab, Index channels, Index count);

  /// Sets all the particles that the constructor allocated.
  void upload(const ChannelViews& channels);

  [[nodiscard]] Communicator& ranks() const { return slab_.ranks(); }
  [[nodiscard]] Index channel_count() const { return std::ssize(channels_); }
  [[nodiscard]] bool is_affine() const { return channel_count() == affine_channels; }
  [[nodiscard]] ParticleView view() const;

  [[nodiscard]] Index count_with_ghosts() const { return count_; }
  /// The indices of the particles that are not ghosts.
  [[nodiscard]] Interval own() const { return own_; }
  [[nodiscard]] Index count_alive() const { return own_.size() - removed_; }

  /// Records that a kernel has marked so many particles as removed.
  void note_removed(Index count) { removed_ += count; }

  [[nodiscard]] StartPositions copy_positions() const;

  /// Restores the order after the own particles have moved: hands particles to the neighbouring
  /// ranks, drops the removed ones, and sorts in `added`, which lie in this rank's planes or its
  /// ghosts'. Returns each particle's cell.
  Buffer<std::uint32_t> sort(ParticleKernels& kernels, const Channels& added);

  /// Copies one channel of the own particles to host memory.
  void download(Index channel, float* to) const;
  [[nodiscard]] Channels download(Interval which) const;

 private:
  [[nodiscard]] Buffer<float> allocate_channel(Index count) const;
  void clear_padding(const Buffer<float>& channel) const;
  Buffer<std::uint32_t> sort_all(ParticleKernels& kernels);
  void migrate(ParticleKernels& kernels);
  Channels hand_over(ParticleKernels& kernels, Interval planes, int to);
  void splice(const Channels& first, Interval kept, const Channels& last);
  [[nodiscard]] Channels send_and_receive(const Channels& outgoing, int to, int from) const;

  Arena& arena_;
  const GridSlab& slab_;
  std::vector<Buffer<float>> channels_;
  Index count_, removed_ = 0;
  Interval own_;
};

/// What the host needs to know of the particles on all ranks, to plan a sub-step.
struct Occupancy {
  Spans spans;           ///< The cells that hold particles.
  double max_speed = 0;  ///< Infinite if a speed is a NaN.
};

/// Sets the runs in `fields` from the cells that Particles::sort() returned.
Occupancy find_runs(ParticleKernels& kernels, const Fields& fields,
                    const Buffer<std::uint32_t>& cells, const Particles& particles);

/// The largest speed on any rank; infinite if one is a NaN.
double max_speed(ParticleKernels& kernels, const Fields& fields, const Particles& particles);

}  // namespace weft::flip
