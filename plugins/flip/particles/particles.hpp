// A rank's particles, sorted by cell. Before and after its own lie ghosts: copies of those in the
// neighbours' nearest planes. They are in the order that a single process would have.
#pragma once

#include <numerics/sort.hpp>

#include <flip/grid/volume.hpp>
#include <flip/particles/sorting.hpp>

#include <bit>

namespace weft::flip {

/// Makes kernel(first particle, count) one over packs.
template <int lanes, class Kernel>
struct PerPack {
  Kernel kernel;
  Interval particles;

  WEFT_KERNEL auto operator()(Index pack) const {
    const Index first = particles.begin + pack * lanes;
    return kernel(first, static_cast<int>(lesser<Index>(particles.end - first, lanes)));
  }
};

/// Makes kernel(particle) one over packs, which counts those that it returns true for.
template <class Kernel>
struct PerParticle {
  Kernel kernel;

  WEFT_KERNEL double operator()(Index first, int count) const {
    int found = 0;
    WEFT_ROLLED
    for (Index p = first; p < first + count; ++p) {
      if constexpr (std::is_void_v<decltype(kernel(p))>) {
        kernel(p);
      } else {
        found += kernel(p) ? 1 : 0;
      }
    }
    return found;
  }
};

/// Makes kernel(i) one over rows, which threads can share.
template <class Kernel>
struct InRows {
  static constexpr Index row_length = 1024;

  Kernel kernel;

  WEFT_KERNEL auto operator()(Index x, Index row, Index /*plane*/) const {
    return kernel(row * row_length + x);
  }
};

template <Executor Ex>
class Particles {
 public:
  /// After the last particle, for a pack to read.
  static constexpr Index padding = 16;
  static constexpr int lanes = Ex::shares_host_memory ? 8 : 1;

  /// Not initialised.
  Particles(const Volume<Ex>& volume, Index channels, Index count)
      : ex_(volume.executor()), volume_(volume), count_(count), own_{0, count} {
    for (Index c = 0; c < channels; ++c) channels_.push_back(allocate(count));
  }

  /// From host memory.
  Particles(const Volume<Ex>& volume, const ChannelViews& start)
      : Particles(volume, std::ssize(start), std::ssize(start[0])) {
    for (std::size_t c = 0; c < start.size(); ++c)
      ex_.upload(channels_[c].data(), start[c].data(), start[c].size_bytes());
  }

  [[nodiscard]] Index living() const { return own_.size() - gone_; }
  [[nodiscard]] Interval own() const { return own_; }
  [[nodiscard]] Communicator& ranks() const { return volume_.slab().partition().communicator(); }
  [[nodiscard]] const Run* line_runs() const { return line_runs_.data(); }
  [[nodiscard]] const Run* cell_runs() const { return cell_runs_.data; }  ///< Only on a device.

  [[nodiscard]] ParticleView view() const {
    ParticleView view{};
    for (std::size_t c = 0; c < channels_.size(); ++c) view.channels[c] = channels_[c].data();
    return view;
  }

  /// Over the own particles.
  template <class Kernel>
  void for_each_pack(const Kernel& kernel) const {
    for_each(ceil_div(own_.size(), lanes), PerPack<lanes, Kernel>{kernel, own_}, 100);
  }

  template <class Kernel>
  void for_each_particle(const Kernel& kernel) const {
    for_each_pack(PerParticle<Kernel>{kernel});
  }

  /// The same on all ranks.
  template <class Reduction, class Kernel>
  double reduce_packs(Reduction reduction, const Kernel& kernel) const {
    return fold<Reduction>(all_gather(ranks(), reduce_own(reduction, kernel)), reduction);
  }

  /// kernel(particle) returns whether it has removed that one.
  template <class Kernel>
  void remove_by(const Kernel& kernel) {
    gone_ += static_cast<Index>(reduce_own(Sum{}, PerParticle<Kernel>{kernel}));
  }

  /// Of the own particles: all x, then all y, then all z.
  [[nodiscard]] Buffer<float> copy_positions() const {
    Buffer<float> copy(ex_.arena(), 3 * own_.size());
    for (int a = 0; a < 3; ++a)
      ex_.copy(copy.data() + a * own_.size(), channels_[a].data() + own_.begin,
               bytes_of(own_.size()));
    return copy;
  }

  /// After the own particles have moved. `added` lie in this rank's planes or its ghosts'. Returns
  /// each particle's cell.
  Buffer<std::uint32_t> regroup(const Channels& added) {
    if (volume_.slab().partition().is_shared() && !volume_.planes().empty()) {
      sort(own_);
      migrate();
    }
    if (!added.empty() && !added[0].empty()) splice({}, {0, count_}, added);
    Buffer<std::uint32_t> keys = sort({0, count_});
    own_ = {0, count_};
    if (volume_.slab().partition().is_shared()) {
      const auto before = count_before();
      own_ = {before[1], before[4]};
    }
    return keys;
  }

  /// Finds the runs, from what regroup() returned. Returns the spans that hold any, on all ranks.
  Spans find_runs(const Buffer<std::uint32_t>& keys) {
    const Lattice& lattice = volume_.lattice();
    if (line_runs_.size() == 0) {
      line_runs_ = Buffer<Run>(ex_.arena(), volume_.stored_cells() / lattice.pitch);
      if (!Ex::shares_host_memory) cell_runs_ = volume_.template field<Run>();
    }
    const Buffer<Interval> lines(ex_.arena(), line_runs_.size());
    ex_.zero(lines.data(), lines.bytes());
    ex_.zero(line_runs_.data(), line_runs_.bytes());
    cell_runs_.grid.zero(ex_);
    for_each(count_,
             kernels::MarkRuns{lattice, keys.data(), count_, cell_runs_.data, line_runs_.data(),
                               lines.data()},
             2);
    Spans spans = volume_.no_spans();
    const Interval own_lines = volume_.lines_of(volume_.planes());
    if (!own_lines.empty()) {
      ex_.download(&spans[own_lines.begin],
                   lines.data() + lattice.index(0, own_lines.begin) / lattice.pitch,
                   own_lines.size() * Index{sizeof(Interval)});
    }
    volume_.complete(spans);
    return spans;
  }

  [[nodiscard]] Channels download(Interval which) const {
    Channels copy(channels_.size(), std::vector<float>(which.size()));
    for (std::size_t c = 0; c < channels_.size(); ++c)
      ex_.download(copy[c].data(), channels_[c].data() + which.begin, bytes_of(which.size()));
    return copy;
  }

 private:
  static Index bytes_of(Index count) { return count * Index{sizeof(float)}; }

  template <class Kernel>
  void for_each(Index count, const Kernel& kernel, Index cost = 1) const {
    for (const Range& range : flat_ranges(count, InRows<Kernel>::row_length, cost))
      ex_.for_each(range, InRows<Kernel>{kernel});
  }

  template <class Reduction, class Kernel>
  [[nodiscard]] double reduce_own(Reduction reduction, const Kernel& kernel) const {
    using Rows = InRows<PerPack<lanes, Kernel>>;
    return reduce(ex_, flat_ranges(ceil_div(own_.size(), lanes), Rows::row_length, 10), reduction,
                  Rows{{kernel, own_}});
  }

  [[nodiscard]] Buffer<float> allocate(Index count) const {
    Buffer<float> channel(ex_.arena(), count + padding);
    ex_.zero(channel.data() + count, bytes_of(padding));
    return channel;
  }

  /// Keeps only those particles, but for the ones that are gone. Returns their keys.
  Buffer<std::uint32_t> sort(Interval kept) {
    Buffer<std::uint32_t> keys(ex_.arena(), kept.size());
    const Buffer<std::uint32_t> order(ex_.arena(), kept.size());
    ParticleView unsorted = view();
    for (std::size_t c = 0; c < channels_.size(); ++c) unsorted.channels[c] += kept.begin;
    count_ = kept.size();
    const auto cells = static_cast<std::uint32_t>(volume_.stored_cells());
    for_each(count_,
             kernels::CellKeys{volume_.lattice(), unsorted, keys.data(), order.data(), cells});
    sort_by_key(ex_, keys.data(), order.data(), count_, static_cast<int>(std::bit_width(cells)));
    count_ -= std::exchange(gone_, 0);
    for (std::size_t c = 0; c < channels_.size(); ++c) {
      Buffer<float> sorted = allocate(count_);
      for_each(count_, kernels::Permute{unsorted.channels[c], order.data(), sorted.data()});
      channels_[c] = std::move(sorted);
    }
    return keys;
  }

  /// Before the planes begin - 1, begin, begin + 1, end - 1, end and end + 1 of the slab.
  [[nodiscard]] std::vector<Index> count_before() const {
    const auto counts =
        reduce_rows(ex_, {{0, 1}, {0, 6}}, Sum{},
                    kernels::CountBefore{channels_[2].data(), count_, volume_.planes()});
    return {counts.begin(), counts.end()};
  }

  /// Each neighbour gets all that are now its own or its ghosts. None has moved farther.
  void migrate() {
    const Partition& partition = volume_.slab().partition();
    const auto before = count_before();
    const auto from_before =
        pass_on({before[3], count_}, partition.rank_after(), partition.rank_before());
    const auto from_after =
        pass_on({0, before[2]}, partition.rank_before(), partition.rank_after());
    splice(from_before, {before[0], before[5]}, from_after);
  }

  /// Leaves those that are kept, between others from the host.
  void splice(const Channels& first, Interval kept, const Channels& last) {
    const auto count_of = [](const Channels& some) {
      return some.empty() ? 0 : std::ssize(some[0]);
    };
    count_ = count_of(first) + kept.size() + count_of(last);
    for (std::size_t c = 0; c < channels_.size(); ++c) {
      Buffer<float> joined = allocate(count_);
      float* const middle = joined.data() + count_of(first);
      if (!first.empty()) ex_.upload(joined.data(), first[c].data(), bytes_of(count_of(first)));
      ex_.copy(middle, channels_[c].data() + kept.begin, bytes_of(kept.size()));
      ex_.upload(middle + kept.size(), last[c].data(), bytes_of(count_of(last)));
      channels_[c] = std::move(joined);
    }
  }

  [[nodiscard]] Channels pass_on(Interval sent, int to, int from) const {
    const Channels outgoing = download(to == Communicator::nobody ? Interval{} : sent);
    const std::array size{outgoing[0].size()};
    std::array<std::size_t, 1> incoming_size{};
    ranks().exchange(std::as_bytes(std::span(size)), to,
                     std::as_writable_bytes(std::span(incoming_size)), from);
    Channels incoming(channels_.size(), std::vector<float>(incoming_size[0]));
    for (std::size_t c = 0; c < channels_.size(); ++c) {
      ranks().exchange(std::as_bytes(std::span(outgoing[c])), to,
                       std::as_writable_bytes(std::span(incoming[c])), from);
    }
    return incoming;
  }

  Ex& ex_;
  const Volume<Ex>& volume_;
  Buffer<Run> line_runs_;
  Cells<Run> cell_runs_;
  std::vector<Buffer<float>> channels_;
  Index count_, gone_ = 0;
  Interval own_;
};

}  // namespace weft::flip
