// The words for a run that writes a folder. A solver has reports where a simulator has frames.
#pragma once

#include <weft/description.hpp>

namespace weft::io {

struct FolderTerms {
  const char *run, *frame, *table;
};

inline FolderTerms terms_for(const OperationInfo& operation) {
  return operation.kind == Kind::solver ? FolderTerms{"run", "report", "progress.csv"}
                                        : FolderTerms{"bake", "frame", "frames.csv"};
}

}  // namespace weft::io
