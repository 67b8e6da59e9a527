#include <weft/sdk/memory/arena.hpp>

#include <weft/sdk/context.hpp>
#include <weft/sdk/range.hpp>

#include <cstdio>
#include <cstdlib>
#include <new>
#include <utility>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace weft {
namespace {

constexpr Index alignment = 256;

#ifdef __SANITIZE_ADDRESS__
bool wants_canaries() { return false; }  // They would hide an overrun from the sanitizer.
#else
bool wants_canaries() { return std::getenv("WEFT_CANARIES") != nullptr; }
#endif

std::optional<std::byte> wanted_fill() {
  const char* value = std::getenv("WEFT_FILL");
  return value != nullptr ? std::optional(static_cast<std::byte>(std::atoi(value))) : std::nullopt;
}

/// Always leaves a gap after the buffer, where an overrun shows.
Index footprint(Index bytes) { return round_up(bytes + 1, alignment); }

std::string megabytes(Index bytes) { return concat(ceil_div(bytes, 1'000'000), " MB"); }

/// The source of an arena that only measures. That arena has one block, which is never touched.
class NoMemory final : public MemorySource {
 public:
  static constexpr Index capacity = Index{1} << 60;

  explicit NoMemory(const MemorySource& real) : real_(real) {}

  std::byte* allocate(Index /*bytes*/) override { throw std::bad_alloc(); }
  void release(std::byte* /*block*/, Index /*bytes*/) noexcept override {}
  [[nodiscard]] Index available() const override { return real_.available(); }
  void write(std::byte* /*to*/, const std::byte* /*from*/, Index /*bytes*/) override {}
  void read(std::byte* /*to*/, const std::byte* /*from*/, Index /*bytes*/) override {}

 private:
  const MemorySource& real_;
};

}  // namespace

#ifdef __SANITIZE_ADDRESS__
void MemorySource::set_addressable(std::byte* memory, Index bytes, bool is_addressable) noexcept {
  (is_addressable ? __asan_unpoison_memory_region : __asan_poison_memory_region)(memory, bytes);
}
#else
void MemorySource::set_addressable(std::byte*, Index, bool) noexcept {}
#endif

MemorySource::MemorySource(const Context& context)
    : plan_(context.extension<weft_memory_plan>(WEFT_EXTENSION_MEMORY_PLAN)) {}

void MemorySource::plan(Index bytes) const {
  if (plan_ != nullptr) abi::call(plan_->plan, plan_->self, bytes);
}

Arena::Arena(std::unique_ptr<MemorySource> source)
    : source_(std::move(source)),
      canaries_(wants_canaries() ? alignment : 0, std::byte{0xFB}),
      fill_(wanted_fill()) {}

Arena::~Arena() { release_idle_blocks(); }

Index Arena::Block::find_gap(Index bytes) const {
  Index offset = 0;
  for (const auto& [buffer, size] : buffers) {
    if (buffer - start - offset >= bytes) break;
    offset = buffer - start + footprint(size);
  }
  return offset;
}

void Arena::release_idle_blocks() noexcept {
  std::erase_if(blocks_, [&](const Block& block) {
    if (!block.buffers.empty() || only_measures_) return false;
    source_->set_addressable(block.start, block.capacity, true);
    source_->release(block.start, block.capacity);
    return true;
  });
}

Arena::Block& Arena::block_that_fits(Index bytes, Index other_bytes) {
  for (Block& block : blocks_) {
    if (block.find_gap(bytes) + bytes <= block.capacity) return block;
  }
  release_idle_blocks();
  if (const Index available = source_->available(); bytes + other_bytes > available) {
    throw InputError(concat("the job needs ", megabytes(bytes + other_bytes), " of memory and ",
                            megabytes(available), " are available; make it smaller, or free some"));
  }
  Index held = other_bytes;
  for (const Block& block : blocks_) held += block.capacity;
  source_->plan(held + bytes);
  blocks_.push_back({source_->allocate(bytes), bytes});
  source_->set_addressable(blocks_.back().start, bytes, false);
  return blocks_.back();
}

Index Arena::measure(const std::function<void(Arena&)>& allocate_buffers) const {
  alignas(alignment) static std::byte origin;
  Arena measuring(std::make_unique<NoMemory>(*source_));
  measuring.only_measures_ = true;
  measuring.fill_.reset();
  measuring.blocks_.push_back({&origin, NoMemory::capacity});
  allocate_buffers(measuring);
  return measuring.peak();
}

void Arena::reserve(Index bytes, Index other_bytes) {
  block_that_fits(bytes, other_bytes);
  for (Block& block : blocks_) block.peak = block.find_gap(block.capacity);
}

std::byte* Arena::allocate(Index bytes) {
  const Index margin = std::ssize(canaries_);
  const Index needed = footprint(bytes + 2 * margin);
  Block& block = block_that_fits(needed);
  const Index offset = block.find_gap(needed);
  block.peak = greater(block.peak, offset + needed);
  std::byte* buffer = block.start + offset + margin;
  if (!only_measures_) source_->set_addressable(buffer, bytes, true);
  if (fill_ && bytes > 0) source_->write(buffer, std::vector(bytes, *fill_).data(), bytes);
  if (margin > 0) {
    source_->write(buffer - margin, canaries_.data(), margin);
    source_->write(buffer + bytes, canaries_.data(), margin);
  }
  block.buffers.emplace(buffer - margin, bytes + 2 * margin);
  return buffer;
}

void Arena::release(std::byte* memory) noexcept {
  const Index margin = std::ssize(canaries_);
  for (Block& block : blocks_) {
    const auto buffer = block.buffers.extract(memory - margin);
    if (!buffer || only_measures_) continue;
    const Index bytes = buffer.mapped() - 2 * margin;
    if (margin > 0) check_canaries(memory, bytes);
    source_->set_addressable(memory, bytes, false);
  }
}

void Arena::check_canaries(const std::byte* buffer, Index bytes) noexcept {
  weft_error error;
  const weft_status status = abi::guard(&error, [&] {
    std::vector<std::byte> found(canaries_.size());
    for (const auto& [side, start] :
         {std::pair{"before", buffer - found.size()}, {"after", buffer + bytes}}) {
      source_->read(found.data(), start, std::ssize(found));
      if (found != canaries_) {
        throw Error(concat("memory just ", side, " a buffer of ", bytes, " bytes was written to"));
      }
    }
  });
  if (status == WEFT_OK) return;
  std::fprintf(stderr, "%s\n", error.message);
  std::abort();
}

Index Arena::peak() const {
  Index total = 0;
  for (const Block& block : blocks_) total += block.peak;
  return total;
}

}  // namespace weft
