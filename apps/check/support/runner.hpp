// Runs a transform on a backend, and collects its output.
#pragma once

#include <weft/registry.hpp>

#include <set>

#include "check/support/array.hpp"

namespace weft::test {

/// The plugins that are installed with this program.
const Registry& registry();

/// Gathers an array of which each rank holds some rows. Every rank gets the whole.
Array whole_on_all(Communicator& ranks, const Tensor& part);

/// A transform's whole output, on every rank.
struct TransformOutput {
  Array array;
  Arrays arrays;
  std::set<std::string> complex_names;  ///< Those that were complex. That of `array` is empty.
  weft_dtype dtype{};
  Options attributes;
  Progress progress;
  std::vector<std::string> warnings;

  /// A view of the output, to give to another operation.
  [[nodiscard]] Data as_input() const;
};

struct Runner {
  Placement placement{.backend = "omp"};
  const Registry& backends = registry();

  /// The input goes to the port `input`. A single tensor goes to a form of that port, if the port
  /// itself takes named arrays.
  [[nodiscard]] TransformOutput operator()(const std::string& operation, const Data& input,
                                           const Options& options = {},
                                           const std::string& output = "output") const;
};

/// The first form of the named port that takes a single tensor, or null.
const PortInfo* tensor_form_of(const OperationInfo& operation, const std::string& port);

}  // namespace weft::test
