// Highway compiles this file once for each instruction set.
#include <environments/atari/cpu/rows.hpp>

#include <cstring>

#include <executors/cpu/highway_dispatch.hpp>
#include <executors/cpu/highway_options.hpp>

#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3 | HWY_AVX3_DL | WEFT_SIZELESS_TARGETS)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "environments/atari/cpu/rows.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace weft::atari::cpu::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

void shade(const Shades& shades, const Byte* first, const Byte* second, Byte* to) {
  for (int x = 0; x < screen_columns; ++x) to[x] = greater(shades[first[x]], shades[second[x]]);
}

void resize_to_usual(const Resizing& resizing, const Byte* screen, int row, Byte* to) {
  for (int column = 0; column < usual_side; ++column)
    to[column] = resizing.pixel(screen, row, column);
}

#else

namespace hn = hwy::HWY_NAMESPACE;

/// A shuffle looks up 16 entries, and gives 0 for an index from 128. So the index is moved into
/// that range for each of the table's other parts.
template <class Tag>
HWY_INLINE hn::Vec<Tag> look_up(Tag tag, const Shades& shades, hn::Vec<Tag> indices) {
  auto found = hn::Zero(tag);
  WEFT_UNROLL
  for (int first = 0; first < palette_size; first += 16) {
    const auto within = hn::SaturatedAdd(hn::Xor(indices, hn::Set(tag, first)), hn::Set(tag, 0x70));
    found = hn::Or(found, hn::TableLookupBytesOr0(hn::LoadDup128(tag, &shades[first]), within));
  }
  return found;
}

void shade(const Shades& shades, const Byte* first, const Byte* second, Byte* to) {
  const hn::CappedTag<Byte, 32> tag;
  for (std::size_t x = 0; x < screen_columns; x += hn::Lanes(tag)) {
    const auto one = hn::LoadU(tag, first + x), other = hn::LoadU(tag, second + x);
    auto brighter = look_up(tag, shades, one);
    if (!hn::AllTrue(tag, hn::Eq(one, other)))
      brighter = hn::Max(brighter, look_up(tag, shades, other));
    hn::StoreU(brighter, tag, to + x);
  }
}

// Seven pixels of the result cover less than 16 columns of the screen, and three such groups 40.
constexpr int group_size = 7, groups_in_period = 3, period = 40, taps = 3;

struct Group {
  int first_column;
  std::array<std::array<Byte, 16>, taps>
      shuffles;  // Each widens a column for each pixel to 16 bits.
  std::array<std::array<std::uint16_t, 8>, taps>
      weights;  // In 21sts of a column, which add up to 40.
};

constexpr Group group_at(int number) {
  constexpr int scale = group_size * groups_in_period;
  Group group{.first_column = lesser(number * group_size * period / scale, period - 16),
              .shuffles = {},
              .weights = {}};
  for (int lane = 0; lane < group_size; ++lane) {
    const Interval area = Interval{0, period}.shifted((number * group_size + lane) * period);
    for (int tap = 0; tap < taps; ++tap) {
      const Index column = area.begin / scale + tap;
      group.shuffles[tap][2 * lane] = (column - group.first_column) % 16;
      group.shuffles[tap][2 * lane + 1] = 0x80;
      group.weights[tap][lane] = (area & Interval{0, scale}.shifted(column * scale)).size();
    }
  }
  return group;
}

/// In integers, with weights that add up to 40 across and 5 down:  to = (sum + 100) / 200.
/// OpenCV's floats give the same, except that they may round an exact half down.
void resize_to_usual(const Resizing& resizing, const Byte* screen, int row, Byte* to) {
  static constexpr auto groups = tabulate<groups_in_period>(group_at);
  const hn::Full128<Byte> bytes;
  const hn::Full128<std::uint16_t> words;
  // The middle row and one other count twice.
  const Byte* middle = screen + (row * screen_rows / usual_side + 1) * screen_columns;
  const Byte* whole = middle + (row % 2 == 0 ? -screen_columns : screen_columns);
  const Byte* half = middle + (row % 2 == 0 ? screen_columns : -screen_columns);
  std::array<Byte, usual_side + 1> result;
  for (int number = 0; number < usual_side / group_size; ++number) {
    const Group& group = groups[number % groups_in_period];
    const int first = number / groups_in_period * period + group.first_column;
    auto sum = hn::Set(words, 100);
    WEFT_UNROLL
    for (int tap = 0; tap < taps; ++tap) {
      const auto shuffle = hn::LoadU(bytes, group.shuffles[tap].data());
      const auto in_middle =
          hn::BitCast(words, hn::TableLookupBytesOr0(hn::LoadU(bytes, middle + first), shuffle));
      const auto in_whole =
          hn::BitCast(words, hn::TableLookupBytesOr0(hn::LoadU(bytes, whole + first), shuffle));
      const auto in_half =
          hn::BitCast(words, hn::TableLookupBytesOr0(hn::LoadU(bytes, half + first), shuffle));
      const auto down = hn::Add(hn::ShiftLeft<1>(hn::Add(in_middle, in_whole)), in_half);
      sum = hn::Add(sum, hn::Mul(down, hn::LoadU(words, group.weights[tap].data())));
    }
    // x / 25 is x * 5243 >> 17 for these x.
    const auto mean = hn::ShiftRight<1>(hn::MulHigh(hn::ShiftRight<3>(sum), hn::Set(words, 5243)));
    Byte* pixels = &result[number * group_size];
    hn::StoreU(hn::DemoteTo(hn::Full64<Byte>(), hn::BitCast(hn::Full128<std::int16_t>(), mean)),
               hn::Full64<Byte>(), pixels);
    Byte halves = 0;
    hn::StoreMaskBits(words, hn::Eq(hn::Mul(mean, hn::Set(words, 200)), sum), &halves);
    for (; halves != 0; halves &= halves - 1)
      pixels[lowest_bit(halves)] =
          resizing.pixel(screen, row, number * group_size + lowest_bit(halves));
  }
  std::memcpy(to, result.data(), usual_side);
}

#endif

RowFunctions table() { return {shade, resize_to_usual}; }

}  // namespace weft::atari::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::atari::cpu {

RowFunctions RowFunctions::with(Simd simd) { return WEFT_DISPATCH(simd, table)(); }

}  // namespace weft::atari::cpu
#endif
