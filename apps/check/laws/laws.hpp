// The laws that need no oracle. Each function passes by returning, as a Case does.
#pragma once

#include "check/laws/examination.hpp"

namespace weft::conformance {

/// The cases that hold the operation to the laws. `title` tells its configs apart.
Cases law_cases(const OperationInfo& info, const SampleReader& read, const std::string& title);

// In invariance.cpp.
void check_threads(const Examination& exam);
void check_ranks(const Examination& exam);
void check_backends(const Examination& exam);
void check_second_run(const Examination& exam);
void check_strides(const Examination& exam);

/// The rest of check_second_run(), in a process that has not yet run the job.
void check_second_process(const Subject& subject, const OperationInfo& info,
                          const SampleReader& read);

// In resume.cpp.
void check_resume(const Examination& exam);

// In protocol.cpp, for environments.
void check_steps_option(const Examination& exam);
void check_seed(const Examination& exam);
void check_addresses(const Examination& exam);
void check_actions_are_read(const Examination& exam);
void check_rewards_are_written(const Examination& exam);
void check_flag(const Examination& exam, const std::string& flag);
void check_new_episodes(const Examination& exam);
void check_next_step(const Examination& exam);

}  // namespace weft::conformance
