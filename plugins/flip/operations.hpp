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

Plugin::Entry& add_operations(const Operations<Kernels>& operations);

template <Executor Ex>
void add_operations(const Operations<Ex>& operations) {
  Plugin::Entry& flip = add_operations(operations.template with_kernels<Kernels, KernelsOn<Ex>>());
  if (Ex::shares_host_memory) return;
  for (const Law law : {Law::backends, Law::ranks})
    flip.laws.exempt(law, "a GPU adds in another order, and a liquid is chaotic");
}

}  // namespace weft::flip
