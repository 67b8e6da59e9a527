// In each frame, the game writes noise to the TIA's registers at uneven times, and folds the
// collisions into its RAM. FIRE scores, the joystick chooses the noise, and a life lasts up to 25
// frames. Its score, lives and end lie where Seaquest has them, so ALE can run it under that name.
#include "environments/atari/checks/cartridge.hpp"

#include <cstdint>
#include <vector>

namespace weft::test {
namespace {

using Code = std::vector<std::uint8_t>;

Code operator+(Code a, const Code& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

enum Branch : std::uint8_t { bpl = 0x10, bmi = 0x30, bcs = 0xB0, bne = 0xD0 };

Code skipped_if(Branch branch, const Code& body) {
  return Code{branch, static_cast<std::uint8_t>(body.size())} + body;
}

Code repeated_while(Branch branch, const Code& body) {
  return body + Code{branch, static_cast<std::uint8_t>(-2 - std::ssize(body))};
}

// clang-format off
Code program() {
  const Code vertical_sync{
      0xA9, 2, 0x85, 0x00,                 // LDA #2, STA VSYNC
      0x85, 0x02, 0x85, 0x02, 0x85, 0x02,  // STA WSYNC, three times
      0xA9, 0, 0x85, 0x00,                 // LDA #0, STA VSYNC
      0xA9, 44, 0x8D, 0x96, 0x02};         // LDA #44, STA TIM64T
  const Code restart = Code{0xAD, 0x82, 0x02, 0x4A} + skipped_if(bcs, {  // LDA SWCHB, LSR
      0xA9, 0, 0x85, 0xA3,                 // The game is not over,
      0x85, 0xB8, 0x85, 0xB9, 0x85, 0xBA,  // has no score,
      0xA9, 3, 0x85, 0xBB,                 // three more lives,
      0xA9, 24, 0x85, 0x83});              // and 24 more frames of this one.
  const Code score = Code{0x24, 0x0C} + skipped_if(bmi, {  // BIT INPT4
      0xF8, 0x18, 0xA5, 0xBA, 0x69, 0x07, 0x85, 0xBA,      // SED, CLC, add 7 to $BA,
      0xA5, 0xB9, 0x69, 0x00, 0x85, 0xB9, 0xD8,            // and the carry to $B9, CLD
      0xC6, 0x83});                                        // DEC $83
  const Code age = Code{0xC6, 0x83} + skipped_if(bpl,      // DEC $83
      Code{0xA9, 24, 0x85, 0x83, 0xC6, 0xBB} +             // LDA #24, STA $83, DEC $BB
      skipped_if(bpl, {0x85, 0xA3}));                      // STA $A3
  const Code choose_noise{
      0xAD, 0x80, 0x02, 0x65, 0x82, 0x85, 0x80,  // LDA SWCHA, ADC $82, STA $80
      0x29, 0x07, 0x09, 0xF4, 0x85, 0x81,        // AND #7, ORA #$F4, STA $81
      0xA5, 0x83, 0x29, 0x01, 0xAA,              // LDA $83, AND #1, TAX
      0xBD, 0xF8, 0x1F};                         // LDA $1FF8,X switches banks.
  const Code wait = repeated_while(bne, {0xAD, 0x84, 0x02});  // LDA INTIM
  const Code picture = Code{0xA0, 160} + repeated_while(bne, {  // LDY #160
      0xB1, 0x80, 0xBE, 0x00, 0xF3, 0x95, 0x00,  // LDA ($80),Y, LDX $F300,Y, STA 0,X
      0x85, 0x1B, 0x85, 0x08,                    // STA GRP0, STA COLUPF
      0x29, 0x07, 0xAA, 0xB5, 0x00,              // AND #7, TAX, LDA CXM0P,X
      0x45, 0x82, 0x2A, 0x85, 0x82,              // EOR $82, ROL, STA $82
      0x88});                                    // DEY
  const Code overscan = Code{0xA2, 110} + repeated_while(bne, {0x85, 0x02, 0xCA});  // WSYNC, DEX
  return vertical_sync + restart + score + age + choose_noise + wait + picture + overscan +
         Code{0x4C, 0x00, 0xF0};  // JMP $F000
}
// clang-format on

}  // namespace

// Both banks of the F8 cartridge have the program, the numbers of registers from $F300, and noise.
CheckCartridge::CheckCartridge() {
  const Code code = program();
  std::string bytes;
  std::uint32_t random = 1;
  for (std::size_t i = 0; i < 8192; ++i) {
    random = random * 1'664'525 + 1'013'904'223;
    const std::size_t address = i % 4096;
    std::uint32_t byte = random >> 24U;
    if (address < code.size()) byte = code[address];
    if (address / 256 == 3) byte = 4 + byte % 41;  // From NUSIZ0 to CXCLR.
    if (address >= 0xFFC) byte = address % 2 == 0 ? 0x00 : 0xF0;
    bytes += static_cast<char>(byte);
  }
  write_text(path(), bytes);
}

Options CheckCartridge::options(const Options& more) const {
  Options all{{"rom", path()}, {"start-states", 1}};
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

}  // namespace weft::test
