// Runs a console's frames on a CPU, several times as fast as Processor, and with the same result.
#pragma once

#include <environments/atari/console/console.hpp>

#include <vector>

namespace weft::atari {

class Interpreter {
 public:
  /// An instruction, as it is decoded for each place in the ROM ahead of time.
  struct Decoded {
    std::uint16_t handler;
    std::uint16_t operand;
  };

  /// The ROM's bytes must be in host memory, and outlive this object.
  explicit Interpreter(const Rom& rom);

  void run_frame(Console& console) const;

 private:
  Rom rom_;
  std::vector<Decoded> code_;
};

}  // namespace weft::atari
