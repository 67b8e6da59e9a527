// The stand-ins for cuFFT's batches of complex transforms along one axis.
#include <kissfft/kissfft.hh>
#include <map>
#include <mutex>

#include "emulator/libraries/shared.hpp"

using namespace emulator;

namespace {

struct FftPlan : Handle {
  bool allocates = true;
  cufftType type = CUFFT_C2C;
  std::size_t length = 0, rows = 0;
  void* workspace = nullptr;
};

constexpr std::size_t fft_workspace_bytes = 1024;

std::mutex fft_plans_lock;
std::map<cufftHandle, FftPlan> fft_plans;

template <class Body>
cufftResult with_plan(cufftHandle handle, const Body& body) {
  const std::scoped_lock lock(fft_plans_lock);
  const auto call = [&] {
    require(fft_plans.contains(handle), "there is no such plan");
    body(fft_plans[handle]);
  };
  return library_call("cuFFT", call) ? CUFFT_SUCCESS : CUFFT_INVALID_VALUE;
}

template <class T>
cufftResult run_plan(cufftHandle handle, cufftType type, void* from, void* to, int direction) {
  return with_plan(handle, [&](const FftPlan& plan) {
    plan.check_device();
    require(plan.type == type, "the plan is for another type");
    require(direction == CUFFT_FORWARD || direction == CUFFT_INVERSE, "the direction is unknown");
    require(!plan.allocates, "the plan would allocate its own workspace");
    require_workspace(plan.workspace, fft_workspace_bytes);
    for (const void* array : {from, to})
      require_floats(array, plan.rows * plan.length * 2 * sizeof(T) / sizeof(float));
    plan.launch(plan.workspace, fft_workspace_bytes, [=] {
      const kissfft<double> fft(plan.length, direction == CUFFT_INVERSE);
      std::vector<std::complex<double>> result(plan.length);
      for (std::size_t start = 0; start < plan.rows * plan.length; start += plan.length) {
        const auto* first = static_cast<const std::complex<T>*>(from) + start;
        const std::vector<std::complex<double>> row(first, first + plan.length);
        fft.transform(row.data(), result.data());
        std::copy(result.begin(), result.end(), static_cast<std::complex<T>*>(to) + start);
      }
    });
  });
}

}  // namespace

cufftResult cufftCreate(cufftHandle* handle) {
  if (libraries_are("broken")) return CUFFT_SETUP_FAILED;
  const std::scoped_lock lock(fft_plans_lock);
  *handle = fft_plans.empty() ? 1 : fft_plans.rbegin()->first + 1;
  fft_plans[*handle] = {};
  return CUFFT_SUCCESS;
}

cufftResult cufftDestroy(cufftHandle handle) {
  return with_plan(handle, [&](const FftPlan& /*plan*/) { fft_plans.erase(handle); });
}

cufftResult cufftSetAutoAllocation(cufftHandle handle, int allocates) {
  return with_plan(handle, [&](FftPlan& plan) {
    require(plan.length == 0, "the plan has been made already");
    plan.allocates = allocates != 0;
  });
}

cufftResult cufftMakePlan1d(cufftHandle handle, int length, cufftType type, int rows,
                            std::size_t* workspace_bytes) {
  return with_plan(handle, [&](FftPlan& plan) {
    require(plan.length == 0, "the plan has been made already");
    require(length > 0 && rows > 0, "a size is not positive");
    plan.type = type;
    plan.length = length;
    plan.rows = rows;
    *workspace_bytes = fft_workspace_bytes;
  });
}

cufftResult cufftSetStream(cufftHandle handle, cudaStream_t stream) {
  return with_plan(handle, [&](FftPlan& plan) { plan.set_stream(stream); });
}

cufftResult cufftSetWorkArea(cufftHandle handle, void* workspace) {
  return with_plan(handle, [&](FftPlan& plan) { plan.workspace = workspace; });
}

cufftResult cufftExecC2C(cufftHandle handle, cufftComplex* from, cufftComplex* to, int direction) {
  return run_plan<float>(handle, CUFFT_C2C, from, to, direction);
}

cufftResult cufftExecZ2Z(cufftHandle handle, cufftDoubleComplex* from, cufftDoubleComplex* to,
                         int direction) {
  return run_plan<double>(handle, CUFFT_Z2Z, from, to, direction);
}
