// A formula that reads a game's score, lives or end from its RAM.
//
// Formulas are written with Python's operators and numbers, and these names:
//   $XX, old($XX)          the byte at that address, now and one frame ago
//   d, L, over             the change of the score; the lives one frame ago; whether the game is
//   over lo(x), hi(x), ones(x)  the low nibble, the high nibble, the number of bits that are set
//   signed(x), abs(x)      x as a signed byte; its magnitude
//   bcd(a, b, ...)         a number with two decimal digits in each byte, the highest first
//   num(a, b, ...)         a number with one digit in each argument
//   z(x)                   a digit for which 10 is a blank
//   gl(x), gr(x)           a digit as the offset of its glyph, x / 8. For gl, 0x80 is a blank, and
//                          for gr anything but the ten glyphs.
//   min(a, b), max(a, b), if(c, a, b)
//   seen(c)                whether c has held since the reset. A game may use it once.
#pragma once

#include <environments/atari/console/basics.hpp>

#include <string_view>

namespace weft::atari {

/// What a formula may read besides the RAM. It is also all that an episode remembers of the rules.
struct Tally {
  Ram old_ram{};
  int score = 0, score_change = 0, lives = 0;
  bool is_over = false, has_seen = false;
};

/// In postfix order.
struct Formula {
  // clang-format off
  enum class Operator : Byte {
    number, score_change, lives, over,
    byte, old_byte, low, high, ones, as_signed, absolute, negate, decimal, blank_10, glyph, strict_glyph, seen,
    add, subtract, multiply, bit_and, shift_right, equal, unequal, less, greater, at_least, both, either, min, max,
    choose,
  };
  // clang-format on

  struct Term {
    Operator op;
    int number;
  };

  static constexpr int most_terms = 64, most_operands = 8;

  int length = 0;
  std::array<Term, most_terms> terms{};

  /// Throws Error for text that is no formula.
  static Formula parse(std::string_view text);

  [[gnu::noinline]] WEFT_KERNEL int evaluate(const Ram& ram, Tally& tally) const {
    using enum Operator;
    std::array<int, most_operands> stack{};
    int top = -1;
    for (int i = 0; i < length; ++i) {
      const Operator op = terms[i].op;
      if (op < byte) {
        stack[++top] = op == number ? terms[i].number : variable(op, tally);
      } else if (op < add) {
        stack[top] = apply(op, stack[top], ram, tally);
      } else if (op < choose) {
        --top;
        stack[top] = combine(op, stack[top], stack[top + 1]);
      } else {
        top -= 2;
        stack[top] = stack[top] != 0 ? stack[top + 1] : stack[top + 2];
      }
    }
    return stack[0];
  }

 private:
  WEFT_KERNEL static int variable(Operator op, const Tally& tally) {
    if (op == Operator::over) return tally.is_over ? 1 : 0;
    return op == Operator::lives ? tally.lives : tally.score_change;
  }

  WEFT_KERNEL static int apply(Operator op, int x, const Ram& ram, Tally& tally) {
    using enum Operator;
    // clang-format off
    switch (op) {
      case byte: return ram[x & 0x7F];
      case old_byte: return tally.old_ram[x & 0x7F];
      case low: return x & 15;
      case high: return x >> 4;
      case ones: return x - x / 2 - x / 4 - x / 8 - x / 16 - x / 32 - x / 64 - x / 128;
      case as_signed: return x < 128 ? x : x - 256;
      case absolute: return magnitude(x);
      case negate: return -x;
      case decimal: return 10 * (x >> 4) + (x & 15);
      case blank_10: return x == 10 ? 0 : x;
      case glyph: return x == 0x80 ? 0 : x / 8;
      case strict_glyph: return x % 8 == 0 && x < 80 ? x / 8 : 0;
      default: tally.has_seen = tally.has_seen || x != 0; return tally.has_seen ? 1 : 0;
    }
    // clang-format on
  }

  WEFT_KERNEL static int combine(Operator op, int a, int b) {
    using enum Operator;
    // clang-format off
    switch (op) {
      case add: return a + b;
      case subtract: return a - b;
      case multiply: return a * b;
      case bit_and: return a & b;
      case shift_right: return a >> b;
      case equal: return a == b;
      case unequal: return a != b;
      case less: return a < b;
      case greater: return a > b;
      case at_least: return a >= b;
      case both: return a != 0 && b != 0;
      case either: return a != 0 || b != 0;
      case min: return a < b ? a : b;
      default: return a > b ? a : b;
    }
    // clang-format on
  }
};

}  // namespace weft::atari
