// Compiled when the build is configured, to see whether a GPU compiler works with this machine's
// C++ library, and knows the architectures.
#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#endif
#ifdef WEFT_CUBLAS
#include <cublas_v2.h>
#endif
#ifdef WEFT_CUFFT
#include <cufft.h>
#endif
#ifdef WEFT_CUDNN
#include <cudnn.h>
static_assert(CUDNN_MAJOR >= 9, "Weft needs cuDNN 9 or later");
#endif

#include <functional>
#include <span>

__global__ void probe(float* value) { *value = sqrtf(*value); }
