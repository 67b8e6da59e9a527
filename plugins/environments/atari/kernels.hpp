// What the host code of `atari` asks of an executor.
#pragma once

#include <weft/sdk/memory/buffer_set.hpp>

#include <environments/atari/batch/consoles.hpp>

namespace weft::atari {

class Interpreter;

class Kernels : public Memory {
 public:
  /// Adds the arrays that only the kernels need, for that many consoles. It also measures them.
  virtual void allocate_scratch(BufferSet& buffers, Index count, bool draws) = 0;

  struct Work {
    const Consoles& consoles;
    const Interpreter& interpreter;  ///< For the consoles' ROM. Only a CPU can run it.
    bool plays;                      ///< If not, the consoles only begin the episodes that are due.
    Index consoles_per_warp;         ///< 0 leaves it to a GPU's kernels.
  };

  /// Takes a step of every console, and writes the batch's outputs.
  virtual void step(const Work& work) = 0;
};

}  // namespace weft::atari
