// The opcodes of the 6502: what each does, how it finds its operand, and how long it takes.
#pragma once

#include <environments/atari/console/basics.hpp>

namespace weft::atari {

// clang-format off
/// The mnemonics, in groups that use their operand alike.
enum class Mnemonic : Byte {
  // These read it.
  ADC, ALR, ANC, AND, ARR, BIT, CMP, CPX, CPY, EOR, LAX, LDA, LDX, LDY, NOP, ORA, SBC, SBX,
  // These write it.
  SAX, STA, STX, STY,
  // These read it, and write it back changed.
  ASL, DEC, INC, LSR, ROL, ROR, DCP, ISC, RLA, RRA, SLO, SRE,
  // These change only registers.
  CLC, CLD, CLI, CLV, DEX, DEY, INX, INY, SEC, SED, SEI, TAX, TAY, TSX, TXA, TXS, TYA,
  // These branch.
  BCC, BCS, BEQ, BMI, BNE, BPL, BVC, BVS,
  // These jump, or use the stack.
  BRK, JMP, JSR, PHA, PHP, PLA, PLP, RTI, RTS,
  // JAM halts the processor. XXX stands for ANE, LAS, LXA, SHA, SHX, SHY and TAS, which are left out.
  JAM, XXX,
};
// clang-format on

enum class Group : Byte { read, write, modify, registers, branch, control };

enum class Mode : Byte {
  implied,
  immediate,
  relative,
  zero_page,
  zero_page_x,
  zero_page_y,
  indirect_x,
  indirect_y,
  absolute,
  absolute_x,
  absolute_y,
  indirect,
};

struct Instruction {
  Mnemonic mnemonic;
  Group group;
  Mode mode;
  Byte cycles;  ///< Without those for a branch that is taken, or a read that crosses a page.

  [[nodiscard]] WEFT_KERNEL constexpr int length() const {
    if (mode == Mode::implied) return 1;
    return mode < Mode::absolute ? 2 : 3;
  }
};

namespace decoding {

WEFT_KERNEL constexpr Mnemonic mnemonic_of(int opcode) {
  using enum Mnemonic;
  constexpr std::array<Mnemonic, 256> mnemonics{
      BRK, ORA, JAM, SLO, NOP, ORA, ASL, SLO, PHP, ORA, ASL, ANC, NOP, ORA, ASL, SLO,  // $0_
      BPL, ORA, JAM, SLO, NOP, ORA, ASL, SLO, CLC, ORA, NOP, SLO, NOP, ORA, ASL, SLO,  // $1_
      JSR, AND, JAM, RLA, BIT, AND, ROL, RLA, PLP, AND, ROL, ANC, BIT, AND, ROL, RLA,  // $2_
      BMI, AND, JAM, RLA, NOP, AND, ROL, RLA, SEC, AND, NOP, RLA, NOP, AND, ROL, RLA,  // $3_
      RTI, EOR, JAM, SRE, NOP, EOR, LSR, SRE, PHA, EOR, LSR, ALR, JMP, EOR, LSR, SRE,  // $4_
      BVC, EOR, JAM, SRE, NOP, EOR, LSR, SRE, CLI, EOR, NOP, SRE, NOP, EOR, LSR, SRE,  // $5_
      RTS, ADC, JAM, RRA, NOP, ADC, ROR, RRA, PLA, ADC, ROR, ARR, JMP, ADC, ROR, RRA,  // $6_
      BVS, ADC, JAM, RRA, NOP, ADC, ROR, RRA, SEI, ADC, NOP, RRA, NOP, ADC, ROR, RRA,  // $7_
      NOP, STA, NOP, SAX, STY, STA, STX, SAX, DEY, NOP, TXA, XXX, STY, STA, STX, SAX,  // $8_
      BCC, STA, JAM, XXX, STY, STA, STX, SAX, TYA, STA, TXS, XXX, XXX, STA, XXX, XXX,  // $9_
      LDY, LDA, LDX, LAX, LDY, LDA, LDX, LAX, TAY, LDA, TAX, XXX, LDY, LDA, LDX, LAX,  // $A_
      BCS, LDA, JAM, LAX, LDY, LDA, LDX, LAX, CLV, LDA, TSX, XXX, LDY, LDA, LDX, LAX,  // $B_
      CPY, CMP, NOP, DCP, CPY, CMP, DEC, DCP, INY, CMP, DEX, SBX, CPY, CMP, DEC, DCP,  // $C_
      BNE, CMP, JAM, DCP, NOP, CMP, DEC, DCP, CLD, CMP, NOP, DCP, NOP, CMP, DEC, DCP,  // $D_
      CPX, SBC, NOP, ISC, CPX, SBC, INC, ISC, INX, SBC, NOP, SBC, CPX, SBC, INC, ISC,  // $E_
      BEQ, SBC, JAM, ISC, NOP, SBC, INC, ISC, SED, SBC, NOP, ISC, NOP, SBC, INC, ISC,  // $F_
  };
  return mnemonics[opcode];
}

WEFT_KERNEL constexpr Group group_of(Mnemonic mnemonic) {
  if (mnemonic < Mnemonic::SAX) return Group::read;
  if (mnemonic < Mnemonic::ASL) return Group::write;
  if (mnemonic < Mnemonic::CLC) return Group::modify;
  if (mnemonic < Mnemonic::BCC) return Group::registers;
  return mnemonic < Mnemonic::BRK ? Group::branch : Group::control;
}

/// The low five bits of an opcode choose its mode, with a few exceptions.
WEFT_KERNEL constexpr Mode mode_of(int opcode) {
  using enum Mode;
  if (opcode == 0x20) return absolute;  // JSR
  if (opcode == 0x6C) return indirect;  // JMP
  const bool is_odd = has_bit(opcode, 0);
  const bool indexes_by_y = (opcode & 0xC2) == 0x82;  // The opcodes that load or store X.
  switch (opcode >> 2 & 7) {
    case 0:
      return is_odd ? indirect_x : (opcode >= 0x80 ? immediate : implied);
    case 1:
      return zero_page;
    case 2:
      return is_odd ? immediate : implied;
    case 3:
      return absolute;
    case 4:
      return is_odd ? indirect_y : relative;
    case 5:
      return indexes_by_y ? zero_page_y : zero_page_x;
    case 6:
      return is_odd ? absolute_y : implied;
    default:
      return indexes_by_y ? absolute_y : absolute_x;
  }
}

WEFT_KERNEL constexpr int cycles_of(Mnemonic mnemonic, Mode mode) {
  using enum Mnemonic;
  if (mnemonic == BRK) return 7;
  if (mnemonic == JSR || mnemonic == RTI || mnemonic == RTS) return 6;
  if (mnemonic == PLA || mnemonic == PLP) return 4;
  if (mnemonic == PHA || mnemonic == PHP) return 3;
  if (mnemonic == JMP) return mode == Mode::indirect ? 5 : 3;
  if (mnemonic == LAX && mode == Mode::zero_page) return 4;  // As in ALE. The chip takes 3.
  if (mode <= Mode::relative) return 2;
  const Group group = group_of(mnemonic);
  const int to_read = mode == Mode::zero_page    ? 3
                      : mode == Mode::indirect_x ? 6
                      : mode == Mode::indirect_y ? 5
                                                 : 4;
  const bool may_cross_page = mode == Mode::indirect_y || mode > Mode::absolute;
  return to_read + (may_cross_page && group != Group::read ? 1 : 0) +
         (group == Group::modify ? 2 : 0);
}

}  // namespace decoding

WEFT_KERNEL constexpr Instruction decode(int opcode) {
  const Mnemonic mnemonic = decoding::mnemonic_of(opcode);
  const Mode mode = decoding::mode_of(opcode);
  return {mnemonic, decoding::group_of(mnemonic), mode,
          static_cast<Byte>(decoding::cycles_of(mnemonic, mode))};
}

/// As decode(), from a table.
WEFT_KERNEL inline Instruction look_up(Byte opcode) {
  static constexpr auto instructions = tabulate<256>(decode);
  return instructions[opcode];
}

WEFT_KERNEL constexpr bool are_on_one_page(unsigned a, unsigned b) { return (a ^ b) >> 8U == 0; }

}  // namespace weft::atari
