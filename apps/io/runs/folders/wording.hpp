// What the parts of a bake are called. A solver has reports where a simulator has frames.
#pragma once

#include <weft/description.hpp>

namespace weft::cli {

struct Wording {
  const char *run, *frame, *table;
};

inline Wording wording_for(const OperationInfo& operation) {
  return operation.kind == Kind::solver ? Wording{"run", "report", "progress.csv"}
                                        : Wording{"bake", "frame", "frames.csv"};
}

}  // namespace weft::cli
