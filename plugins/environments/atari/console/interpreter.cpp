// A threaded interpreter. Each opcode has a handler, and so has each register of the TIA. A handler
// keeps the registers in the host's, and jumps straight to the next one. What is rare, such as a
// switch of banks or code in RAM, it declines before it has changed anything, and Processor runs
// that.
#include <environments/atari/console/interpreter.hpp>

#include <environments/atari/console/processor.hpp>

#include <algorithm>

namespace weft::atari {
namespace {

using Decoded = Interpreter::Decoded;

// The handlers after those of the 256 opcodes.
enum Handler : std::uint16_t {
  declined = 0x02,     // A JAM.
  store_to_tia = 256,  // Plus the register. The operand is 0, 1 or 2 for A, X or Y.
  count_down_x = store_to_tia + CXCLR + 1,  // DEX or DEY, and then BNE or BPL back to it.
  count_down_y,
  first_pair = 304,
  handler_count = first_pair + 112,
};

using Pair = std::array<int, 2>;

// The handlers that most often follow each other in the 57 games, in ascending order. Each pair has
// a handler too, which saves a jump that is hard to predict, and in all a tenth of the time.
// clang-format off
constexpr std::array<Pair, handler_count - first_pair> pairs{{
    {0x005, 0x085}, {0x00A, 0x00A}, {0x018, 0x065}, {0x024, 0x010}, {0x025, 0x0F0}, {0x029, 0x085},
    {0x029, 0x0D0}, {0x038, 0x0E5}, {0x045, 0x025}, {0x04A, 0x04A}, {0x04A, 0x0A8}, {0x085, 0x085},
    {0x085, 0x0A5}, {0x085, 0x0A9}, {0x085, 0x0B1}, {0x088, 0x010}, {0x088, 0x0C4}, {0x088, 0x0D0},
    {0x08A, 0x038}, {0x08A, 0x0A8}, {0x08A, 0x0E5}, {0x095, 0x0CA}, {0x0A2, 0x09A}, {0x0A4, 0x088},
    {0x0A4, 0x0B1}, {0x0A4, 0x0B9}, {0x0A5, 0x029}, {0x0A5, 0x038}, {0x0A5, 0x045}, {0x0A5, 0x085},
    {0x0A5, 0x0C9}, {0x0A5, 0x0F0}, {0x0A5, 0x102}, {0x0A5, 0x108}, {0x0A5, 0x10E}, {0x0A5, 0x10F},
    {0x0A6, 0x0B5}, {0x0A6, 0x0BD}, {0x0A8, 0x0B1}, {0x0A8, 0x0B9}, {0x0A9, 0x085}, {0x0A9, 0x11B},
    {0x0A9, 0x11C}, {0x0AA, 0x0B1}, {0x0AA, 0x0BD}, {0x0B1, 0x085}, {0x0B1, 0x0A4}, {0x0B1, 0x0AA},
    {0x0B1, 0x106}, {0x0B1, 0x10F}, {0x0B1, 0x11B}, {0x0B1, 0x11C}, {0x0B5, 0x029}, {0x0B5, 0x085},
    {0x0B5, 0x10E}, {0x0B5, 0x10F}, {0x0B9, 0x030}, {0x0B9, 0x085}, {0x0B9, 0x10E}, {0x0B9, 0x10F},
    {0x0B9, 0x11B}, {0x0BD, 0x085}, {0x0BD, 0x10E}, {0x0BD, 0x10F}, {0x0BD, 0x11C}, {0x0C0, 0x090},
    {0x0C0, 0x0B0}, {0x0C0, 0x0D0}, {0x0C4, 0x090}, {0x0C4, 0x0B0}, {0x0C4, 0x0D0}, {0x0C6, 0x010},
    {0x0C6, 0x0D0}, {0x0C9, 0x090}, {0x0C9, 0x0B0}, {0x0C9, 0x0D0}, {0x0C9, 0x0F0}, {0x0CA, 0x010},
    {0x0CA, 0x0D0}, {0x0D5, 0x0D0}, {0x0E0, 0x0D0}, {0x0E4, 0x0D0}, {0x0E5, 0x025}, {0x0E5, 0x0C9},
    {0x0E9, 0x0B0}, {0x0EA, 0x04C}, {0x0EA, 0x0A5}, {0x0EA, 0x0EA}, {0x102, 0x0B1}, {0x102, 0x11B},
    {0x102, 0x11C}, {0x102, 0x12A}, {0x106, 0x0B1}, {0x106, 0x107}, {0x107, 0x0B1}, {0x10D, 0x0B5},
    {0x10E, 0x0A5}, {0x10E, 0x0B5}, {0x10E, 0x10F}, {0x11B, 0x0A4}, {0x11B, 0x0A5}, {0x11B, 0x0B1},
    {0x11B, 0x0B9}, {0x11B, 0x0C6}, {0x11B, 0x11C}, {0x11C, 0x0A5}, {0x11C, 0x0A9}, {0x11C, 0x0B1},
    {0x11C, 0x0CA}, {0x11C, 0x11B}, {0x12A, 0x11B}, {0x12A, 0x11C},
}};
// clang-format on

/// Whether an instruction, and the first byte after it, lie in one part of the ROM that is switched
/// as a whole.
bool is_in_plain_rom(const Rom& rom, int offset, Interval bytes) {
  const int part = rom.banking == Banking::e0 ? Rom::slice_size : lesser(rom.size, +Rom::bank_size);
  const Interval plain = rom.plain_addresses().shifted(-0x1000 + offset - offset % Rom::bank_size);
  const Interval allowed = plain & Interval{0, part}.shifted(offset - offset % part);
  return allowed.begin <= bytes.begin && bytes.end < allowed.end;
}

Decoded decode_at(const Rom& rom, int offset) {
  const Byte opcode = rom.bytes[offset];
  const Instruction instruction = look_up(opcode);
  const int next = offset + instruction.length();
  if (!is_in_plain_rom(rom, offset, {offset, next})) return {declined, 0};
  const Byte low = rom.bytes[offset + 1];
  if (instruction.group == Group::branch) {
    const int target = next + static_cast<std::int8_t>(low);
    if (!is_in_plain_rom(rom, offset, {target, target})) return {declined, 0};
    return {opcode,
            static_cast<std::uint16_t>(low | (are_on_one_page(next, target) ? 1 : 2) << 8U)};
  }
  const Mnemonic mnemonic = instruction.mnemonic;
  if (instruction.mode == Mode::zero_page && mnemonic >= Mnemonic::STA &&
      mnemonic <= Mnemonic::STY && Console::is_tia(low) && low % 64 <= CXCLR) {
    return {
        static_cast<std::uint16_t>(store_to_tia + low % 64),
        static_cast<std::uint16_t>(static_cast<int>(mnemonic) - static_cast<int>(Mnemonic::STA))};
  }
  if ((mnemonic == Mnemonic::DEX || mnemonic == Mnemonic::DEY) &&
      is_in_plain_rom(rom, offset, {offset, offset + 3}) &&
      rom.bytes[offset + 2] == static_cast<Byte>(-3)) {
    const Mnemonic branch = look_up(low).mnemonic;
    const int period = are_on_one_page(offset, offset + 3) ? 5 : 6;
    if (branch == Mnemonic::BNE || branch == Mnemonic::BPL)
      return {mnemonic == Mnemonic::DEX ? count_down_x : count_down_y,
              static_cast<std::uint16_t>(period | (branch == Mnemonic::BPL ? 0x100 : 0))};
  }
  return {opcode, static_cast<std::uint16_t>(
                      low | (instruction.length() == 3 ? rom.bytes[offset + 2] << 8U : 0))};
}

// The handlers for the computed addresses share one copy of these.
[[gnu::noinline]] Byte read_tia(Console& console, unsigned address, Byte bus, int now) {
  return console.read_tia(address, bus, now);
}
[[gnu::noinline]] int write_tia(Console& console, unsigned address, Byte value, int now) {
  return console.write_tia(static_cast<int>(address % 64), value, now);
}

/// The part of a console that changes in every instruction. All its functions are inlined, so that
/// its members are variables of run_frame().
class Thread {
 public:
  Thread(Console& console, const Rom& rom, const Decoded* code)
      : console_(console),
        rom_(rom.bytes),
        code_(code),
        plain_begin_(rom.plain_addresses().begin),
        plain_size_(rom.plain_addresses().size()) {}

  /// Takes over from Processor. Returns false if it cannot.
  [[gnu::always_inline]] bool enter() {
    registers_ = console_.registers;
    clock_ = std::int64_t{console_.cycle} << 16U |
             (Console::most_instructions - console_.instructions_left);
    if (!may_jump_to(console_.pc)) return false;
    jump(console_.pc);
    return true;
  }

  [[gnu::always_inline]] void leave() const {
    console_.registers = registers_;
    console_.pc = pc();
    console_.cycle = cycle();
    console_.instructions_left = Console::most_instructions - instructions();
  }

  [[nodiscard, gnu::always_inline]] int handler() const { return next_->handler; }

  /// Returns false when it has stopped before an instruction that is one for Processor.
  template <int Number>
  [[gnu::always_inline]] bool run() {
    if constexpr (Number >= first_pair) {
      return run<pairs[Number - first_pair][0]>() && run<pairs[Number - first_pair][1]>();
    } else if constexpr (Number == count_down_x || Number == count_down_y) {
      return count_down(Number == count_down_x ? registers_.x : registers_.y);
    } else if constexpr (Number >= store_to_tia) {
      return store<Number - store_to_tia>();
    } else {
      constexpr Instruction instruction = decode(Number);
      if constexpr (instruction.group == Group::control) {
        return transfer_control<instruction>();
      } else if constexpr (instruction.group == Group::branch) {
        return branch(instruction.mnemonic);
      } else if constexpr (instruction.mode <= Mode::immediate) {
        return run_without_memory<instruction>();
      } else if constexpr (instruction.mnemonic >= Mnemonic::DCP &&
                           instruction.mode != Mode::zero_page) {
        return false;
      } else {
        return access_memory<instruction>();
      }
    }
  }

 private:
  /// Only jumps check the frame's limit on instructions, and they stop this far short of it.
  static constexpr int last_instruction = Console::most_instructions - 2 * Rom::bank_size;

  [[nodiscard, gnu::always_inline]] int cycle() const { return static_cast<int>(clock_ >> 16U); }
  [[nodiscard, gnu::always_inline]] int instructions() const {
    return static_cast<std::uint16_t>(clock_);
  }
  [[nodiscard, gnu::always_inline]] Address pc() const { return next_ - code_ + pc_of_code_; }
  [[gnu::always_inline]] void pass(std::int64_t cycles, int count = 0) {
    clock_ += (cycles << 16U) + count;
  }

  [[gnu::always_inline]] bool finish(int cycles, int length) {
    pass(cycles, 1);
    next_ += length;
    return true;
  }

  [[nodiscard, gnu::always_inline]] bool is_plain(unsigned address) const {
    return (address & 0x1FFFU) - plain_begin_ < plain_size_;
  }

  [[nodiscard, gnu::always_inline]] bool may_jump_to(Address target) const {
    return is_plain(target) && instructions() < last_instruction;
  }

  [[gnu::always_inline]] void jump(Address target) {
    const int offset = console_.cartridge.offset_of(target);
    next_ = code_ + offset;
    pc_of_code_ = target - offset;
  }

  template <Instruction Own>
  [[gnu::always_inline]] bool run_without_memory() {
    if constexpr (Own.group == Group::registers) registers_.update(Own.mnemonic);
    if constexpr (Own.group == Group::modify)
      registers_.a = registers_.modify(Own.mnemonic, registers_.a);
    if constexpr (Own.mode == Mode::immediate) registers_.consume(Own.mnemonic, next_->operand);
    return finish(Own.cycles, Own.length());
  }

  template <Instruction Own>
  [[gnu::always_inline]] bool access_memory() {
    using enum Mode;
    constexpr Mode mode = Own.mode;
    constexpr bool is_zero_page = mode <= zero_page_y;
    unsigned base = next_->operand;
    if constexpr (mode == indirect_x || mode == indirect_y) {
      const unsigned pointer = mode == indirect_x ? (base + registers_.x) % 256 : base;
      if (pointer - 0x80 >= 0x7F) [[unlikely]]
        return false;
      base = console_.ram[pointer - 0x80] | console_.ram[pointer - 0x7F] << 8U;
    }
    unsigned address = base;
    if constexpr (mode == zero_page_x || mode == absolute_x) address += registers_.x;
    if constexpr (mode == zero_page_y || mode == absolute_y || mode == indirect_y)
      address += registers_.y;
    const bool is_ram = is_zero_page ? has_bit(address, 7) : Console::is_ram(address);
    const bool is_tia = is_zero_page ? !is_ram : Console::is_tia(address);
    Byte& in_ram = console_.ram[address % ram_size];

    if constexpr (Own.group == Group::read) {
      const int crossing = is_zero_page ? 0 : static_cast<int>((base ^ address) >> 8U & 1U);
      Byte value = 0;
      if (!is_zero_page && is_plain(address)) [[likely]] {
        value = rom_[console_.cartridge.offset_of(address)];
      } else if (is_ram) [[likely]] {
        value = in_ram;
      } else if (is_tia) {
        value = read_tia(console_, address, is_zero_page ? base : base >> 8U,
                         cycle() + Own.cycles + crossing);
      } else {
        return false;
      }
      registers_.consume(Own.mnemonic, value);
      pass(crossing);
    } else if (is_ram) [[likely]] {
      in_ram = Own.group == Group::write ? registers_.produce(Own.mnemonic)
                                         : registers_.modify(Own.mnemonic, in_ram);
    } else {
      return Own.group == Group::write && is_tia &&
             write_to_tia(address, registers_.produce(Own.mnemonic), Own.cycles) &&
             finish(0, Own.length());
    }
    return finish(Own.cycles, Own.length());
  }

  /// It lets the instruction's cycles pass.
  [[gnu::always_inline]] bool write_to_tia(unsigned address, Byte value, int cycles) {
    const int now = cycle() + cycles;
    if (address % 64 == VSYNC || now >= Console::overdue_cycle) return false;
    pass(write_tia(console_, address, value, now) - cycle());
    return true;
  }

  template <int Register>
  [[gnu::always_inline]] bool store() {
    const int now = cycle() + 3;
    if (Register == VSYNC || Register > CXCLR || now >= Console::overdue_cycle) [[unlikely]]
      return false;
    const unsigned sources = registers_.a | registers_.x << 8U | registers_.y << 16U;
    const int after = console_.write_tia(Register, sources >> 8 * next_->operand, now);
    return finish(3 + after - now, 2);
  }

  [[gnu::always_inline]] bool branch(Mnemonic mnemonic) {
    if (!registers_.takes_branch(mnemonic)) return finish(2, 2);
    if (instructions() >= last_instruction) [[unlikely]]
      return false;
    return finish(2 + (next_->operand >> 8U), 2 + static_cast<std::int8_t>(next_->operand));
  }

  /// All the turns of a delay loop at once.
  [[gnu::always_inline]] bool count_down(Byte& counter) {
    if (instructions() >= last_instruction) [[unlikely]]
      return false;
    const int period = next_->operand % 256;
    const bool passes_zero = next_->operand >= 0x100;
    const int repeats = !passes_zero      ? static_cast<Byte>(counter - 1)
                        : counter <= 0x80 ? counter
                                          : 0;
    counter -= repeats + 1;
    registers_.result = counter;
    pass(repeats * period, 2 * repeats + 1);
    return finish(4, 3);
  }

  template <Instruction Own>
  [[gnu::always_inline]] bool transfer_control() {
    using enum Mnemonic;
    constexpr Mnemonic mnemonic = Own.mnemonic;
    Ram& ram = console_.ram;
    Byte& sp = registers_.sp;
    if constexpr (mnemonic == PHA || mnemonic == PHP) {
      const Byte value = mnemonic == PHA ? registers_.a : registers_.status();
      const bool is_in_ram = sp >= 0x80;
      if (!is_in_ram && !write_to_tia(sp, value, Own.cycles)) return false;
      if (is_in_ram) ram[sp % ram_size] = value;
      --sp;
      return finish(is_in_ram ? Own.cycles : 0, 1);
    } else if constexpr (mnemonic == PLA || mnemonic == PLP) {
      if (sp < 0x80 || sp == 0xFF) return false;
      const Byte value = ram[++sp % ram_size];
      mnemonic == PLA ? registers_.consume(LDA, value) : registers_.set_status(value);
      return finish(Own.cycles, 1);
    } else if constexpr (mnemonic == JMP || mnemonic == JSR || mnemonic == RTS) {
      Address target = next_->operand;
      if constexpr (Own.mode == Mode::indirect) {
        if (target < 0x80 || target >= 0xFF) return false;
        target = ram[target - 0x80] | ram[target - 0x7F] << 8U;
      } else if constexpr (mnemonic == RTS) {
        if (sp < 0x80 || sp >= 0xFE) return false;
        target = (ram[sp - 0x7F] | ram[sp - 0x7E] << 8U) + 1;
        if (!is_plain(target - 1)) return false;
      }
      if (!may_jump_to(target) || (mnemonic == JSR && sp <= 0x80)) return false;
      if constexpr (mnemonic == RTS) sp += 2;
      if constexpr (mnemonic == JSR) {
        const Address last_byte = pc() + 2;
        ram[sp-- % ram_size] = last_byte >> 8U;
        ram[sp-- % ram_size] = last_byte % 256;
      }
      jump(target);
      return finish(Own.cycles, 0);
    } else {
      return false;
    }
  }

  Console& console_;
  const Byte* rom_;
  const Decoded* code_;
  unsigned plain_begin_, plain_size_;
  Registers registers_;
  const Decoded* next_ = nullptr;
  int pc_of_code_ = 0;      // The address that the ROM's first byte would have.
  std::int64_t clock_ = 0;  // The cycle, above 16 bits that count the frame's instructions.
};

[[gnu::noinline]] void run_one_instruction(Console& console, const Rom& rom) {
  Processor(console, rom).step();
}

}  // namespace

Interpreter::Interpreter(const Rom& rom) : rom_(rom), code_(rom.size) {
  for (int offset = 0; offset < rom.size; ++offset) code_[offset] = decode_at(rom, offset);
  for (int offset = 0; offset < rom.size; ++offset) {
    Decoded& first = code_[offset];
    if (first.handler == declined) continue;
    const Pair pair{first.handler, code_[offset + look_up(rom.bytes[offset]).length()].handler};
    const auto found = std::ranges::equal_range(pairs, pair);
    if (!found.empty()) first.handler = first_pair + (found.begin() - pairs.begin());
  }
}

// These call EACH with every number of a handler, from 0x000 to 0x19F.
// clang-format off
#define WEFT_16(EACH, n) \
  EACH(n##0) EACH(n##1) EACH(n##2) EACH(n##3) EACH(n##4) EACH(n##5) EACH(n##6) EACH(n##7) \
  EACH(n##8) EACH(n##9) EACH(n##A) EACH(n##B) EACH(n##C) EACH(n##D) EACH(n##E) EACH(n##F)
#define WEFT_HANDLERS(EACH) \
  WEFT_16(EACH, 0x00) WEFT_16(EACH, 0x01) WEFT_16(EACH, 0x02) WEFT_16(EACH, 0x03) WEFT_16(EACH, 0x04) \
  WEFT_16(EACH, 0x05) WEFT_16(EACH, 0x06) WEFT_16(EACH, 0x07) WEFT_16(EACH, 0x08) WEFT_16(EACH, 0x09) \
  WEFT_16(EACH, 0x0A) WEFT_16(EACH, 0x0B) WEFT_16(EACH, 0x0C) WEFT_16(EACH, 0x0D) WEFT_16(EACH, 0x0E) \
  WEFT_16(EACH, 0x0F) WEFT_16(EACH, 0x10) WEFT_16(EACH, 0x11) WEFT_16(EACH, 0x12) WEFT_16(EACH, 0x13) \
  WEFT_16(EACH, 0x14) WEFT_16(EACH, 0x15) WEFT_16(EACH, 0x16) WEFT_16(EACH, 0x17) WEFT_16(EACH, 0x18) \
  WEFT_16(EACH, 0x19)
#define WEFT_ADDRESS(number) &&handler_##number,
#define WEFT_HANDLER(number) \
  handler_##number: \
  if (!thread.run<(number)>()) [[unlikely]] goto decline; \
  goto* handlers[thread.handler()];
// clang-format on

// With a jump of its own at the end of each handler, the host predicts the next handler from this
// one.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored \
    "-Wpedantic"  // The addresses of labels are an extension of GCC and Clang.
void Interpreter::run_frame(Console& console) const {
  static const std::array<void*, handler_count> handlers{WEFT_HANDLERS(WEFT_ADDRESS)};
  Thread thread(console, rom_, code_.data());
  for (; console.is_running(); run_one_instruction(console, rom_)) {
    if (!thread.enter()) continue;
    goto* handlers[thread.handler()];
    WEFT_HANDLERS(WEFT_HANDLER)
  decline:
    thread.leave();
  }
}
#pragma GCC diagnostic pop

}  // namespace weft::atari
