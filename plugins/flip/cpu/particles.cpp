// The particles' kernels take as long to compile as all the others. For the family cpu they are a
// unit of their own, so that a rebuild after an edit takes half as long.
#include <executors/cpu/executor.hpp>
#include <flip/particles/kernels_on.hpp>

template class weft::flip::ParticleKernelsOn<weft::CpuExecutor>;
