// Drives an environment as a trainer does, by the protocol of <weft/sdk/environment.hpp>.
#pragma once

#include <array>

#include "check/laws/recording.hpp"

namespace weft::conformance {

inline constexpr std::array environment_outputs{"observations", "final-observations", "rewards",
                                                "terminated", "truncated"};

/// The bytes of observations that a run keeps, unless its config asks for more.
inline constexpr Index most_history_bytes = 16'000'000;

bool is_environment(const OperationInfo& info);

/// The first port or option of the protocol that the environment lacks, or an empty text.
std::string missing_declaration(const OperationInfo& info);

/// Gives the sample the four options of the protocol. It keeps its own values, unless they give too
/// few environments or steps.
Sample with_batch(const Registry& registry, Sample sample, const Placement& placement);

/// The value of one of those options.
Index count_in(const Sample& sample, const char* option);

/// An instance with this rank's share of the batch.
std::unique_ptr<Operation> create_share(const Registry& registry, const Sample& sample,
                                        const Placement& placement);

class Driver {
 public:
  /// Starts the environment twice, and publishes once. Throws Error if its spaces or its outputs
  /// break the protocol. An action depends only on `policy`, on the step, and on the environment's
  /// index among those of all ranks. With a `policy` of 0, all environments take the same actions.
  Driver(Operation& environment, Index count, Index first = 0, std::uint64_t policy = 1);

  /// Writes the next actions, and takes a step. An environment whose episode has just ended takes
  /// the action of `policy_after_end`, if that is given.
  Progress step(std::optional<std::uint64_t> policy_after_end = {});

  /// As it was published at the start.
  [[nodiscard]] const Tensor& output(const std::string& port) const { return outputs_.at(port); }

  [[nodiscard]] std::string_view row(const std::string& port, Index i) const;
  [[nodiscard]] bool has_ended(Index i) const { return terminated_[i] != 0 || truncated_[i] != 0; }
  [[nodiscard]] const std::map<std::string, Tensor>& outputs() const { return outputs_; }

 private:
  void read_spaces();
  [[nodiscard]] std::int32_t legal_choice(Index i, Index part, double unit) const;
  void check_outputs(const Tensor& observations) const;

  Operation& environment_;
  Index count_, first_, steps_ = 0;
  std::uint64_t policy_;
  Index choices_ = 0;
  std::vector<double> low_, high_;
  std::vector<std::int32_t> discrete_;
  std::vector<float> continuous_;
  std::map<std::string, Tensor> outputs_;
  std::map<std::string, Tensor> optional_outputs_;  // The types and shapes that the spaces ask for.
  std::vector<Index> parts_;  // The choices in each part of a discrete action.
  const std::uint8_t *terminated_ = nullptr, *truncated_ = nullptr;
};

/// Each output becomes an array of environments x steps x elements, in which step 0 is the start. A
/// final observation is zero where no episode has ended.
Recording record_episodes(Operation& environment, const Sample& sample,
                          const Conditions& conditions, Communicator& ranks);

}  // namespace weft::conformance
