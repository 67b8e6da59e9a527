// How Weft uses Highway. Include this before any of Highway's headers.
#pragma once

#define HWY_IS_DEBUG_BUILD 0  // Only Highway's assertions would need its compiled library.

#ifndef __x86_64__
// Only the instruction set that the compiler already targets is used.
#define HWY_COMPILE_ONLY_STATIC
#include <hwy/base.h>

// So no function needs a target attribute. On arm64, Highway 1.0.3 would add "+crypto", and its
// vectors' constructors could then not be inlined into std::array's.
#undef HWY_PUSH_ATTRIBUTES
#undef HWY_POP_ATTRIBUTES
#define HWY_PUSH_ATTRIBUTES(targets)
#define HWY_POP_ATTRIBUTES
#endif

/// SVE's vectors have no size at compile time, and so cannot be kept in arrays.
#define WEFT_SIZELESS_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
