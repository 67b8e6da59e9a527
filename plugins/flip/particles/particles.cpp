#include <flip/particles/particles.hpp>

#include <flip/particles/kernels.hpp>

#include <algorithm>

namespace weft::flip {
namespace {

/// The floats after a channel's last particle, which the last pack may read.
constexpr Index channel_padding = 16;

Index float_bytes(Index count) { return count * Index{sizeof(float)}; }

Index count_of(const Channels& channels) { return channels.empty() ? 0 : std::ssize(channels[0]); }

double max_speed_over(Communicator& ranks, double own_squared_speed) {
  return std::sqrt(fold<Max>(all_gather(ranks, own_squared_speed), {}));
}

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
  if (is_shared && !slab_.planes().empty()) migrate(kernels);
  if (count_of(added) > 0) splice({}, {0, count_}, added);
  Buffer<std::uint32_t> cells = sort_all(kernels);
  own_ = {0, count_};
  if (is_shared) {
    const std::vector<double> before =
        kernels.count_before_planes(channels_[2].data(), count_, slab_.planes());
    own_ = {static_cast<Index>(before[0]), static_cast<Index>(before[1])};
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

// Drops the removed particles, and returns the cells of the others.
Buffer<std::uint32_t> Particles::sort_all(ParticleKernels& kernels) {
  SortKeys keys(arena_, count_);
  const ParticleView unsorted = view();
  kernels.sort_by_cell(slab_, unsorted, keys);
  count_ -= std::exchange(removed_, 0);
  for (std::size_t c = 0; c < channels_.size(); ++c) {
    Buffer<float> sorted = allocate_channel(count_);
    clear_padding(sorted);
    kernels.permute(unsorted.channels[c], keys.order.data(), sorted.data(), count_);
    channels_[c] = std::move(sorted);
  }
  return std::move(keys.cells);
}

// Sends each neighbour the particles that are now its own or its ghosts. No particle has moved
// farther than a neighbour.
void Particles::migrate(ParticleKernels& kernels) {
  const int rank_before = slab_.partition().rank_before();
  const int rank_after = slab_.partition().rank_after();
  const auto [begin, end] = slab_.planes();
  const Channels for_after = hand_over(kernels, {end - 1, end + block_planes}, rank_after);
  const Channels for_before = hand_over(kernels, {begin - block_planes, begin + 1}, rank_before);
  const Channels from_before = send_and_receive(for_after, rank_after, rank_before);
  const Channels from_after = send_and_receive(for_before, rank_before, rank_after);
  splice(from_before, own_, from_after);
}

// Copies the own particles in these planes to the host, and removes those that are too far from
// the slab to stay as ghosts.
Channels Particles::hand_over(ParticleKernels& kernels, Interval planes, int to) {
  Channels outgoing(channels_.size());
  if (to == Communicator::nobody) return outgoing;
  const Buffer<std::uint32_t> selected = kernels.select_in_planes(*this, planes);
  const Buffer<float> gathered(arena_, selected.size());
  for (std::size_t c = 0; c < channels_.size(); ++c) {
    kernels.permute(channels_[c].data(), selected.data(), gathered.data(), selected.size());
    outgoing[c] = slab_.memory().get(gathered);
  }
  const Interval kept = slab_.planes().grown(1);
  kernels.remove_outside_planes(*this, selected, kept);
  removed_ += std::ranges::count_if(outgoing[2], [&](float z) { return !is_in_planes(z, kept); });
  return outgoing;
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

Channels Particles::send_and_receive(const Channels& outgoing, int to, int from) const {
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

Occupancy find_runs(ParticleKernels& kernels, const Fields& fields,
                    const Buffer<std::uint32_t>& cells, const Particles& particles) {
  const GridSlab& slab = fields.slab;
  const Buffer<Run>& cell_runs = fields.cell_runs.grid.storage();
  Memory& memory = slab.memory();
  memory.zero(fields.line_spans.data(), fields.line_spans.bytes());
  memory.zero(fields.line_runs.data(), fields.line_runs.bytes());
  memory.zero(cell_runs.data(), cell_runs.bytes());
  kernels.mark_runs(fields, cells.data(), particles.count_with_ghosts());
  kernels.measure_speed(fields, particles);

  Spans spans = slab.empty_spans();
  double squared_speed = 0;
  const Interval own = slab.lines_of(slab.planes());
  if (!own.empty()) {
    const Interval* own_spans = fields.line_spans.data() + slab.halo() * slab.lattice().lines;
    memory.download_all(std::array{
        weft_transfer{&spans[own.begin], own_spans, own.size() * Index{sizeof(Interval)}},
        weft_transfer{&squared_speed, fields.scalars.data(), sizeof squared_speed}});
  }
  slab.all_gather(spans);
  return {std::move(spans), max_speed_over(slab.ranks(), squared_speed)};
}

double max_speed(ParticleKernels& kernels, const Fields& fields, const Particles& particles) {
  kernels.measure_speed(fields, particles);
  return max_speed_over(particles.ranks(),
                        download_value(fields.slab.memory(), fields.scalars.data()));
}

}  // namespace weft::flip
