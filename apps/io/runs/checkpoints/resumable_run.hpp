// The run of an operation that has a checkpoint and writes no folder, such as a plugin's solver.
// Its checkpoint is a file beside its first output.
#pragma once

#include "runs/checkpoints/provenance.hpp"
#include "runs/checkpoints/resume.hpp"
#include "runs/session.hpp"

namespace weft::io {

class ResumableRun {
 public:
  /// With --resume, it reads the checkpoint, and throws InputError if that is another run's. Every
  /// rank makes the same calls.
  ResumableRun(Operation& operation, const OperationInfo& info, const Settings& settings,
               const Provenance& provenance, Session& session);
  ResumableRun(const ResumableRun&) = delete;
  ResumableRun& operator=(const ResumableRun&) = delete;
  ~ResumableRun();

  /// Like Operation::run(). It saves at intervals and on request, and before it throws Stopped.
  Progress run(const std::function<void(const Progress&)>& observe);

  /// Call it once the outputs are written. A solver that has converged then needs no checkpoint.
  void finish() const;

 private:
  [[nodiscard]] bool has_converged() const;
  void publish(bool with_state);
  void save();

  Operation& operation_;
  const OperationInfo& info_;
  Session& session_;
  std::filesystem::path path_;
  std::string state_in_ = checkpoint_input(info_), state_out_ = checkpoint_output(info_);
  std::string options_;
  double interval_;
  std::optional<Checkpoint> saved_;
  Index steps_ = 0;
};

}  // namespace weft::io
