// A job that an operation is held to the laws on: its options, its inputs and the outputs to make.
#pragma once

#include <weft/registry.hpp>

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "samples/array.hpp"

namespace weft::conformance {

struct Sample {
  const OperationInfo* info = nullptr;
  Options options{};
  std::map<std::string, formats::OwnedData> inputs{};  ///< By port. The tensors are dense.
  std::set<std::string> outputs{};
  bool is_made_up = false;
  std::string label{};  ///< What sets a variant apart, as the start of a message.

  [[nodiscard]] Sample with(const std::string& option, const Value& value) const;
};

/// The job of a config, whose files are read but never written. Throws InputError.
Sample read_sample(const Registry& registry, const std::filesystem::path& config,
                   const Options& overrides, const Placement& placement);

/// Jobs with the default options, and inputs of several shapes and types. Throws Unsupported if the
/// operation needs an option, or an input that cannot be made up.
std::vector<Sample> made_up_samples(const OperationInfo& info);

/// The same job with inputs of another size, with all outputs, and with each form of an output. The
/// operation may refuse any of them.
std::vector<Sample> variants_of(const Sample& sample);

/// The same job with other numbers in inputs of the same shapes.
Sample with_other_inputs(Sample sample);

/// A copy with three quarters of each number, or only of those that are not integers.
formats::OwnedData scaled_copy(const Data& data, bool scales_integers);

/// The data with a dense copy of `change(tensor)` in the place of each tensor.
formats::OwnedData copy_of(const Data& data,
                           const std::function<Tensor(const Tensor&)>& change = std::identity());

}  // namespace weft::conformance
