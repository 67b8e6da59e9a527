// Compares a run with the one that made its checkpoint, so that no operation has to.
#pragma once

#include "runs/checkpoints/resume.hpp"

namespace weft::io {

/// The checkpoint was made from other inputs or options.
class OutdatedCheckpoint : public InputError {
 public:
  /// `change` is such as "--seed was 0 and is now 1".
  explicit OutdatedCheckpoint(const std::string& change);
  [[nodiscard]] std::string change() const { return change_.what(); }

 private:
  std::runtime_error change_;  // Unlike a string, it is copied without an exception.
};

/// The options that have changed, with their earlier values. Throws OutdatedCheckpoint if an input
/// has changed, or an option that may do so less freely than `least`. Only rank 0 needs to know the
/// `inputs`, and every rank must call it.
Options changes_since(const Checkpoint& saved, const OperationInfo& operation,
                      const Settings& settings, const Options& inputs, Change least,
                      Communicator& ranks);

}  // namespace weft::io
