// What the result of a step depends on: its options, its files, and the steps that feed it.
#pragma once

#include <span>

#include "runs/pipelines/steps.hpp"
#include "runs/records/fingerprint.hpp"

namespace weft::io {

/// A file that a step reads.
struct StepInput {
  std::size_t step;
  std::string option;
  std::filesystem::path path;
};

/// The files of one step: those of its ports, and then those that its options name.
std::vector<StepInput> inputs_of(const std::vector<Step>& steps, std::size_t step);

/// The step, and those whose data reaches it in memory, in their order.
std::vector<std::size_t> sources_of(const std::vector<Step>& steps, std::size_t step);

/// The files of all of those steps.
std::vector<StepInput> all_inputs_of(const std::vector<Step>& steps, std::size_t step);

/// The inputs with their sizes and SHA-256. Without `fingerprints`, they are only listed.
std::vector<InputRecord> describe_inputs(std::span<const StepInput> inputs,
                                         Fingerprints* fingerprints);

/// An option's value without the names of its files, which count only by their content.
Value without_file_names(const OptionInfo& option, const Value& value);

/// A digest of the operation, the options that bear on its result, and the digests of the `earlier`
/// steps that feed it. No path is a part of it.
std::string options_digest(const Step& step, const std::vector<Step>& earlier);

}  // namespace weft::io
