// Sums in the memory of NVIDIA GPUs, by NCCL. It is loaded when it is first of use.
#pragma once

#include <weft/communicator.hpp>

#include <optional>
#include <span>

namespace weft::mpi {

/// It must live until the process exits.
class Nccl {
 public:
  /// As Communicator::try_all_reduce_on_device(). It takes the values if every rank has a CUDA
  /// device of its own, and can load NCCL.
  bool try_all_reduce(Communicator& ranks, std::span<float> values, weft_device device,
                      void* stream);

  [[nodiscard]] bool is_in_use() const { return session_ != nullptr; }

  /// At exit, NCCL then does not wait for its work or for the other ranks.
  void note_failure() { has_failed_ = true; }

 private:
  struct Session;

  std::optional<bool> may_be_usable_;  // On all ranks.
  Session* session_ = nullptr;
  bool has_failed_ = false;
};

}  // namespace weft::mpi
