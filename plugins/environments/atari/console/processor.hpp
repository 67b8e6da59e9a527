// The 6507, one instruction at a time. GPUs run whole frames with it. A CPU runs most instructions
// in interpreter.cpp, and only the rare ones here.
#pragma once

#include <environments/atari/console/console.hpp>

namespace weft::atari {

class Processor {
 public:
  WEFT_KERNEL Processor(Console& console, const Rom& rom)
      : console_(console), registers_(console.registers), rom_(rom) {}

  WEFT_KERNEL void run_frame() {
    while (console_.is_running()) step();
  }

  WEFT_ATARI_INLINE void step() {
    const Instruction instruction = look_up(fetch());
    const Mnemonic mnemonic = instruction.mnemonic;
    const Group group = instruction.group;
    --console_.instructions_left;
    console_.cycle += instruction.cycles;
    if (group == Group::control) return transfer_control(instruction);
    if (group == Group::registers) return registers_.update(mnemonic);
    if (instruction.mode == Mode::implied) {
      if (group == Group::modify) registers_.a = registers_.modify(mnemonic, registers_.a);
      return;
    }
    const Address address = operand_address(instruction);
    if (Console::is_riot(address)) skip_waiting_for_timer(instruction, address);
    const Byte value = group == Group::write ? registers_.produce(mnemonic) : read(address);
    if (group == Group::read) return registers_.consume(mnemonic, value);
    if (group == Group::branch) return branch(mnemonic, value);
    write(address, group == Group::modify ? registers_.modify(mnemonic, value) : value);
  }

 private:
  static constexpr Address stack_page = 0x100, break_vector = 0xFFFE;

  WEFT_KERNEL Byte read(Address address) { return bus_ = console_.read(rom_, address, bus_); }
  WEFT_KERNEL void write(Address address, Byte value) {
    console_.write(rom_, address, bus_ = value);
  }
  WEFT_KERNEL Byte fetch() { return read(console_.pc++); }

  WEFT_KERNEL Address read_word(Address low_at, Address high_at) {
    const Byte low = read(low_at);
    return low | read(high_at) << 8U;
  }

  WEFT_KERNEL Address operand_address(Instruction instruction) {
    const Mode mode = instruction.mode;
    if (mode <= Mode::relative) return console_.pc++;
    Address base = fetch();
    if (mode == Mode::zero_page_x || mode == Mode::indirect_x) base = (base + registers_.x) % 256;
    if (mode == Mode::zero_page_y) base = (base + registers_.y) % 256;
    if (mode >= Mode::absolute) base |= fetch() << 8U;
    if (mode == Mode::indirect_x || mode == Mode::indirect_y) base = read_word(base, base + 1);
    Address address = base;
    if (mode == Mode::absolute_x) address += registers_.x;
    if (mode == Mode::absolute_y || mode == Mode::indirect_y) address += registers_.y;
    if (instruction.group == Group::read && !are_on_one_page(base, address)) ++console_.cycle;
    return address;
  }

  WEFT_KERNEL void branch(Mnemonic mnemonic, Byte offset) {
    if (!registers_.takes_branch(mnemonic)) return;
    const Address target = console_.pc + static_cast<std::int8_t>(offset);
    console_.cycle += are_on_one_page(console_.pc, target) ? 1 : 2;
    console_.pc = target;
  }

  /// Games wait for the next frame in a loop that loads the timer or its flag, and branches back.
  /// This leaves out the turns of that loop whose branch is certain to be taken.
  WEFT_KERNEL void skip_waiting_for_timer(Instruction load, Address address) {
    using enum Mnemonic;
    const Address next = console_.pc;
    const bool is_load = (load.mnemonic >= LDA && load.mnemonic <= LDY) || load.mnemonic == BIT;
    if (!is_load || load.mode != Mode::absolute || console_.riot.late != 0) return;
    const Interval plain = rom_.plain_addresses();
    if (!plain.contains((next - 3) & 0x1FFF) || !plain.contains((next + 1) & 0x1FFF)) return;
    if (rom_.bytes[console_.cartridge.offset_of(next + 1)] != static_cast<Byte>(-5)) return;

    const Mnemonic branch = look_up(rom_.bytes[console_.cartridge.offset_of(next)]).mnemonic;
    const Riot& riot = console_.riot;
    std::int64_t until = 0;
    if (Riot::is_timer_flag(address)) {
      if (branch == BPL || branch == BEQ) until = riot.falls_below_at(0);
    } else if (Riot::is_timer(address)) {
      if (branch == BNE && load.mnemonic != BIT) until = riot.falls_below_at(1);
      if (branch == BPL && console_.cycle >= riot.falls_below_at(128))
        until = riot.falls_below_at(0);
      if (branch == BMI) until = riot.falls_below_at(128);
    }
    if (until <= console_.cycle) return;
    const int period = are_on_one_page(next - 3, next + 2) ? 7 : 8;
    const int turns = lesser(static_cast<int>(until - console_.cycle + period - 1) / period,
                             console_.instructions_left / 2);
    console_.cycle += turns * period;
    console_.instructions_left -= 2 * turns;
  }

  /// The reads whose result is dropped are kept, since they set the bus and may switch banks.
  WEFT_KERNEL void transfer_control(Instruction instruction) {
    using enum Mnemonic;
    const Mnemonic mnemonic = instruction.mnemonic;
    Address& pc = console_.pc;
    if (mnemonic >= JAM) {
      console_.fault = mnemonic == JAM ? Fault::jam : Fault::unsupported_opcode;
      return;
    }
    const Byte operand = read(pc);
    if (mnemonic == JMP) {
      pc = operand | read(pc + 1) << 8U;
      if (instruction.mode == Mode::indirect) pc = read_word(pc, (pc & 0xFF00U) | (pc + 1) % 256);
      return;
    }
    if (mnemonic == JSR || mnemonic >= PLA) read(stack_page + registers_.sp);
    if (mnemonic >= PLA) return pull(mnemonic);

    if (mnemonic == BRK || mnemonic == JSR) {
      ++pc;
      push(pc >> 8U);
      push(pc % 256);
    }
    if (mnemonic != JSR) push(mnemonic == PHA ? registers_.a : registers_.status());
    if (mnemonic == JSR) pc = operand | read(pc) << 8U;
    if (mnemonic != BRK) return;
    registers_.interrupt_mask = true;
    pc = read_word(break_vector, break_vector + 1);
  }

  WEFT_KERNEL void push(Byte value) { write(stack_page + registers_.sp--, value); }
  WEFT_KERNEL Byte pull_byte() { return read(stack_page + ++registers_.sp); }

  WEFT_KERNEL void pull(Mnemonic mnemonic) {
    using enum Mnemonic;
    if (mnemonic != RTS) {
      const Byte value = pull_byte();
      if (mnemonic == PLA) return registers_.consume(LDA, value);
      registers_.set_status(value);
      if (mnemonic == PLP) return;
    }
    const Byte low = pull_byte();
    console_.pc = low | pull_byte() << 8U;
    if (mnemonic == RTS) fetch();
  }

  Console& console_;
  Registers& registers_;
  const Rom& rom_;
  Byte bus_ = 0;  // The last byte that was read or written.
};

}  // namespace weft::atari
