// `denoise --method best` from its definition, in float64. It shares no code with the operation.
#pragma once

#include "check/support/array.hpp"

namespace weft::oracle {

/// `noisy` is a signal, a grey picture, or a picture with three colours on its last axis. Its sides
/// are multiples of 2 to the power `levels`, which is at most 3.
test::Array denoise_best(const test::Array& noisy, double sigma, int levels);

}  // namespace weft::oracle
