#include <flip/particles/particles.hpp>

#include <flip/particles/kernels.hpp>

namespace weft::flip {
namespace {

/// The floats after a channel's last particle, which the last pack may read.
constexpr Index channel_padding = 16;

Index float_bytes(Index count) { return count * Index{sizeof(float)}; }

Index count_of(const Channels& channels) { return channels.empty() ? 0 : std::ssize(channels[0]); }

}  // namespace

Particles::Particles(Arena& arena, const GridSlab& slab, Index channels, Index count)
    : arena_(arena), slab_(slab), count_(count), own_{0, count} {
  channels_.reserve(channels);
  for (Index c = 0; c < channels; ++c) channels_.push_back(allocate_channel(count));
}

void Particles::upload(const ChannelViews& channels) {
  for (std::size_t c = 0; c < channels_.size(); ++c) {
    slab_.memory().upload(channels_[c].data(), channels[c].data(), float_bytes(count_));
    clear_padding(channels_[c]);
  }
}

ParticleView Particles::view() const {
  ParticleView view{};
  for (std::size_t c = 0; c < channels_.size(); ++c) view.channels[c] = channels_[c].data();
  return view;
}

StartPositions Particles::copy_positions() const {
  StartPositions copy(arena_, own_.size());
  for (int a = 0; a < 3; ++a) {
    slab_.memory().copy(copy.coordinates.data() + a * own_.size(), channels_[a].data() + own_.begin,
                        float_bytes(own_.size()));
  }
  return copy;
}

Buffer<std::uint32_t> Particles::sort(ParticleKernels& kernels, const Channels& added) {
  const bool is_shared = slab_.partition().is_shared();
  if (is_shared && !slab_.planes().empty()) {
    sort_range(kernels, own_);
    migrate(kernels);
  }
  if (count_of(added) > 0) splice({}, {0, count_}, added);
  Buffer<std::uint32_t> cells = sort_range(kernels, {0, count_});
  own_ = {0, count_};
  if (is_shared) {
    const std::vector<Index> before = count_before_planes(kernels);
    own_ = {before[1], before[4]};
  }
  return cells;
}

void Particles::download(Index channel, float* to) const {
  slab_.memory().download(to, channels_[channel].data() + own_.begin, float_bytes(own_.size()));
}

Channels Particles::download(Interval which) const {
  Channels copy;
  copy.reserve(channels_.size());
  for (const Buffer<float>& channel : channels_)
    copy.push_back(slab_.memory().get(channel.data() + which.begin, which.size()));
  return copy;
}

Buffer<float> Particles::allocate_channel(Index count) const {
  return {arena_, count + channel_padding};
}

void Particles::clear_padding(const Buffer<float>& channel) const {
  slab_.memory().zero(channel.data() + channel.size() - channel_padding,
                      float_bytes(channel_padding));
}

// Keeps only the particles in `kept` that are not removed, and returns their cells.
Buffer<std::uint32_t> Particles::sort_range(ParticleKernels& kernels, Interval kept) {
  SortKeys keys(arena_, kept.size());
  ParticleView unsorted = view();
  for (std::size_t c = 0; c < channels_.size(); ++c) unsorted.channels[c] += kept.begin;
  kernels.sort_by_cell(slab_, unsorted, keys);
  count_ = kept.size() - std::exchange(removed_, 0);
  for (std::size_t c = 0; c < channels_.size(); ++c) {
    Buffer<float> sorted = allocate_channel(count_);
    clear_padding(sorted);
    kernels.permute(unsorted.channels[c], keys.order.data(), sorted.data(), count_);
    channels_[c] = std::move(sorted);
  }
  return std::move(keys.cells);
}

// The counts before the planes begin - 1, begin, begin + 1, end - 1, end and end + 1 of the slab.
std::vector<Index> Particles::count_before_planes(ParticleKernels& kernels) const {
  const std::vector<double> counts =
      kernels.count_before_planes(channels_[2].data(), count_, slab_.planes());
  return {counts.begin(), counts.end()};
}

// Sends each neighbour the particles that are now its own or its ghosts. No particle has moved
// farther than a neighbour.
void Particles::migrate(ParticleKernels& kernels) {
  const int rank_before = slab_.partition().rank_before();
  const int rank_after = slab_.partition().rank_after();
  const std::vector<Index> before = count_before_planes(kernels);
  const Channels from_before = send_and_receive({before[3], count_}, rank_after, rank_before);
  const Channels from_after = send_and_receive({0, before[2]}, rank_before, rank_after);
  splice(from_before, {before[0], before[5]}, from_after);
}

// Replaces the particles by `first`, then the ones in `kept`, and then `last`.
void Particles::splice(const Channels& first, Interval kept, const Channels& last) {
  Memory& memory = slab_.memory();
  count_ = count_of(first) + kept.size() + count_of(last);
  for (std::size_t c = 0; c < channels_.size(); ++c) {
    Buffer<float> joined = allocate_channel(count_);
    clear_padding(joined);
    float* const middle = joined.data() + count_of(first);
    if (!first.empty()) memory.upload(joined.data(), first[c].data(), float_bytes(count_of(first)));
    memory.copy(middle, channels_[c].data() + kept.begin, float_bytes(kept.size()));
    memory.upload(middle + kept.size(), last[c].data(), float_bytes(count_of(last)));
    channels_[c] = std::move(joined);
  }
}

Channels Particles::send_and_receive(Interval sent, int to, int from) const {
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

Spans find_runs(ParticleKernels& kernels, const Fields& fields, const Buffer<std::uint32_t>& cells,
                const Particles& particles) {
  const GridSlab& slab = fields.slab;
  const Buffer<Run>& cell_runs = fields.cell_runs.grid.storage();
  Memory& memory = slab.memory();
  memory.zero(fields.line_spans.data(), fields.line_spans.bytes());
  memory.zero(fields.line_runs.data(), fields.line_runs.bytes());
  memory.zero(cell_runs.data(), cell_runs.bytes());
  kernels.mark_runs(fields, cells.data(), particles.count_with_ghosts());

  Spans spans = slab.empty_spans();
  const Interval own = slab.lines_of(slab.planes());
  if (!own.empty()) {
    memory.download(&spans[own.begin],
                    fields.line_spans.data() + slab.halo() * slab.lattice().lines,
                    own.size() * Index{sizeof(Interval)});
  }
  slab.all_gather(spans);
  return spans;
}

}  // namespace weft::flip
