// Adds `flip` to a plugin, for any executor.
#pragma once

#include <weft/sdk/operations.hpp>

#include <flip/grid/kernels_on.hpp>
#include <flip/kernels.hpp>
#include <flip/outputs/kernels_on.hpp>
#include <flip/particles/kernels_on.hpp>
#include <flip/pressure/kernels_on.hpp>
#include <flip/surface/kernels_on.hpp>
#include <flip/viscosity/kernels_on.hpp>
#include <flip/whitewater/kernels_on.hpp>

namespace weft::flip {

template <Executor Ex>
class KernelsOn final : public MemoryOf<Ex, Kernels>,
                        public GridKernelsOn<Ex>,
                        public OutputKernelsOn<Ex>,
                        public ParticleKernelsOn<Ex>,
                        public PressureKernelsOn<Ex>,
                        public SurfaceKernelsOn<Ex>,
                        public ViscosityKernelsOn<Ex>,
                        public WhitewaterKernelsOn<Ex> {
 public:
  KernelsOn(Ex& ex, const Context& context)
      : MemoryOf<Ex, Kernels>(ex),
        GridKernelsOn<Ex>(ex),
        OutputKernelsOn<Ex>(ex, context),
        ParticleKernelsOn<Ex>(ex),
        PressureKernelsOn<Ex>(ex),
        SurfaceKernelsOn<Ex>(ex, context),
        ViscosityKernelsOn<Ex>(ex),
        WhitewaterKernelsOn<Ex>(ex) {}
};

void add_operations(const Operations<Kernels>& operations);

template <Executor Ex>
void add_operations(const Operations<Ex>& operations) {
  add_operations(operations.template with_kernels<Kernels, KernelsOn<Ex>>());
}

}  // namespace weft::flip
