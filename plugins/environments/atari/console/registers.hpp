// The 6502's registers, and what each instruction does to them. Nothing here touches memory.
#pragma once

#include <environments/atari/console/instructions.hpp>

namespace weft::atari {

struct Registers {
  Byte a = 0, x = 0, y = 0, sp = 0xFF;
  /// The last result stands for two flags. Z is set if its low byte is 0, and N if bit 7 or 8 is.
  std::uint16_t result = 1;
  bool carry = false, overflow = false, decimal = false, interrupt_mask = false;

  [[nodiscard]] WEFT_ATARI_INLINE bool is_zero() const { return (result & 0xFFU) == 0; }
  [[nodiscard]] WEFT_ATARI_INLINE bool is_negative() const { return (result & 0x180U) != 0; }

  /// The register P, as it is pushed.
  [[nodiscard]] WEFT_ATARI_INLINE Byte status() const {
    return (is_negative() ? 0x80 : 0) | (overflow ? 0x40 : 0) | 0x30 | (decimal ? 8 : 0) |
           (interrupt_mask ? 4 : 0) | (is_zero() ? 2 : 0) | (carry ? 1 : 0);
  }

  WEFT_ATARI_INLINE void set_status(Byte status) {
    result = (status & 0x80U) << 1U | (has_bit(status, 1) ? 0 : 1);
    overflow = has_bit(status, 6);
    decimal = has_bit(status, 3);
    interrupt_mask = has_bit(status, 2);
    carry = has_bit(status, 0);
  }

  /// Runs an instruction of the group `read`.
  WEFT_ATARI_INLINE void consume(Mnemonic mnemonic, Byte value) {
    using enum Mnemonic;
    // clang-format off
    switch (mnemonic) {
      case LDA: result = a = value; break;
      case LDX: result = x = value; break;
      case LDY: result = y = value; break;
      case LAX: result = a = x = value; break;
      case AND: result = a &= value; break;
      case ORA: result = a |= value; break;
      case EOR: result = a ^= value; break;
      case ADC: add(value); break;
      case SBC: subtract(value); break;
      case CMP: compare(a, value); break;
      case CPX: compare(x, value); break;
      case CPY: compare(y, value); break;
      case BIT: test_bits(value); break;
      case ALR: a = shift_right(a & value, false); break;
      case ANC: result = a &= value; carry = has_bit(a, 7); break;
      case ARR: and_then_rotate(value); break;
      case SBX: x = compare(a & x, value); break;
      default: break;
    }
    // clang-format on
  }

  /// What an instruction of the group `write` writes.
  [[nodiscard]] WEFT_ATARI_INLINE Byte produce(Mnemonic mnemonic) const {
    if (mnemonic == Mnemonic::STA) return a;
    if (mnemonic == Mnemonic::STX) return x;
    return mnemonic == Mnemonic::STY ? y : a & x;
  }

  /// Runs an instruction of the group `modify`, and returns what it writes back.
  WEFT_ATARI_INLINE Byte modify(Mnemonic mnemonic, Byte value) {
    using enum Mnemonic;
    // clang-format off
    switch (mnemonic) {
      case ASL: return shift_left(value, false);
      case ROL: return shift_left(value, carry);
      case LSR: return shift_right(value, false);
      case ROR: return shift_right(value, carry);
      case INC: result = ++value; break;
      case DEC: result = --value; break;
      case SLO: value = shift_left(value, false); result = a |= value; break;
      case RLA: value = shift_left(value, carry); result = a &= value; break;
      case SRE: value = shift_right(value, false); result = a ^= value; break;
      case RRA: value = shift_right(value, carry); add(value); break;
      case DCP: compare(a, --value); break;
      case ISC: subtract(++value); break;
      default: break;
    }
    // clang-format on
    return value;
  }

  /// Runs an instruction of the group `registers`.
  WEFT_ATARI_INLINE void update(Mnemonic mnemonic) {
    using enum Mnemonic;
    // clang-format off
    switch (mnemonic) {
      case CLC: case SEC: carry = mnemonic == SEC; break;
      case CLD: case SED: decimal = mnemonic == SED; break;
      case CLI: case SEI: interrupt_mask = mnemonic == SEI; break;
      case CLV: overflow = false; break;
      case DEX: result = --x; break;
      case DEY: result = --y; break;
      case INX: result = ++x; break;
      case INY: result = ++y; break;
      case TAX: result = x = a; break;
      case TAY: result = y = a; break;
      case TSX: result = x = sp; break;
      case TXA: result = a = x; break;
      case TYA: result = a = y; break;
      case TXS: sp = x; break;
      default: break;
    }
    // clang-format on
  }

  [[nodiscard]] WEFT_ATARI_INLINE bool takes_branch(Mnemonic mnemonic) const {
    using enum Mnemonic;
    // clang-format off
    switch (mnemonic) {
      case BCC: return !carry;
      case BCS: return carry;
      case BNE: return !is_zero();
      case BEQ: return is_zero();
      case BPL: return !is_negative();
      case BMI: return is_negative();
      case BVC: return !overflow;
      default: return overflow;
    }
    // clang-format on
  }

 private:
  WEFT_KERNEL static int from_decimal(Byte value) { return 10 * (value >> 4U) + (value & 15U); }
  WEFT_KERNEL static Byte to_decimal(Byte number) { return number / 10 % 10 * 16 + number % 10; }

  WEFT_ATARI_INLINE Byte shift_left(Byte value, bool incoming) {
    carry = has_bit(value, 7);
    return result = static_cast<Byte>(value << 1U | (incoming ? 1 : 0));
  }

  WEFT_ATARI_INLINE Byte shift_right(Byte value, bool incoming) {
    carry = has_bit(value, 0);
    return result = value >> 1U | (incoming ? 0x80 : 0);
  }

  WEFT_ATARI_INLINE Byte compare(Byte left, Byte right) {
    carry = left >= right;
    return result = static_cast<Byte>(left - right);
  }

  WEFT_ATARI_INLINE void test_bits(Byte value) {
    result = (a & value) | (value & 0x80U) << 1U;
    overflow = has_bit(value, 6);
  }

  // In decimal mode these two follow ALE. The chip sets other flags, and treats digits over 9
  // otherwise.

  WEFT_ATARI_INLINE void add(Byte value) {
    int sum = a + value + (carry ? 1 : 0);
    if (decimal) [[unlikely]] {
      const int number = from_decimal(a) + from_decimal(value) + (carry ? 1 : 0);
      sum = to_decimal(static_cast<Byte>(number)) | (number > 99 ? 0x100 : 0);
    }
    carry = sum > 0xFF;
    overflow = has_bit((a ^ sum) & (value ^ sum), 7);
    result = a = static_cast<Byte>(sum);
  }

  WEFT_ATARI_INLINE void subtract(Byte value) {
    const int borrow = carry ? 0 : 1;
    int difference = a - value - borrow;
    carry = difference >= 0;
    if (decimal) [[unlikely]] {
      int number = from_decimal(a) - from_decimal(value) - borrow;
      if (number < 0) number += 100;
      difference = number >= 0 ? to_decimal(number) : from_decimal(static_cast<Byte>(number));
      overflow = has_bit((a ^ difference) & (value ^ difference), 7);
    } else {
      overflow = has_bit((a ^ difference) & (a ^ value), 7);
    }
    result = a = static_cast<Byte>(difference);
  }

  WEFT_ATARI_INLINE void and_then_rotate(Byte value) {
    const Byte both = a & value;
    a = shift_right(both, carry);
    carry = has_bit(a, 6);
    overflow = carry != has_bit(a, 5);
    if (!decimal) return;
    if (both % 16 + both % 2 > 5) a = (a & 0xF0U) | (a + 6) % 16;
    carry = both / 16 + both / 16 % 2 > 5;
    if (carry) a += 0x60;
  }
};

}  // namespace weft::atari
