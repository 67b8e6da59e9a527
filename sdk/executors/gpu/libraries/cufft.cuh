// The one file that sees cuFFT.
#pragma once

#include <weft/sdk/memory/arena.hpp>

#include <map>
#include <tuple>

#include <executors/gpu/libraries/vendor_library.cuh>

#if defined(WEFT_CUFFT) && defined(__CUDACC__)
#include <cufft.h>
#endif

namespace weft::gpu {

#ifdef WEFT_CUFFT

class Cufft {
 public:
  Cufft(const Device& device, Arena& arena) : device_(device), arena_(arena) {}
  Cufft(const Cufft&) = delete;
  Cufft& operator=(const Cufft&) = delete;
  ~Cufft() {
    for (const auto& [key, plan] : plans_) destroy_(plan.handle);
  }

  /// Replaces each row of a dense complex matrix by its Fourier transform, which is not scaled.
  /// Returns false, and names the cause in the report, if cuFFT cannot do it.
  bool try_transform(const Tensor& rows, bool is_inverse) {
    if (!library_.open("libcufft", CUFFT_VER_MAJOR, [&](const Library& file) { start(file); }))
      return false;
    const bool is_single = rows.dtype().bits == 64;
    const Plan& plan = plan_for(is_single ? CUFFT_C2C : CUFFT_Z2Z, static_cast<int>(rows.shape(1)),
                                static_cast<int>(rows.shape(0)));
    const Buffer<std::byte> workspace(arena_, greater<Index>(plan.workspace_bytes, 1));
    device_.announce();
    library_.check(set_work_area_(plan.handle, workspace.data()), "take a workspace");
    const int direction = is_inverse ? CUFFT_INVERSE : CUFFT_FORWARD;
    auto* const singles = reinterpret_cast<cufftComplex*>(rows.bytes());
    auto* const doubles = reinterpret_cast<cufftDoubleComplex*>(rows.bytes());
    library_.check(is_single ? run_single_(plan.handle, singles, singles, direction)
                             : run_double_(plan.handle, doubles, doubles, direction),
                   "transform");
    return true;
  }

 private:
  struct Plan {
    cufftHandle handle{};
    Index workspace_bytes = 0;
  };

  void start(const Library& file) {
    create_ = WEFT_FUNCTION(file, cufftCreate);
    destroy_ = WEFT_FUNCTION(file, cufftDestroy);
    set_allocation_ = WEFT_FUNCTION(file, cufftSetAutoAllocation);
    make_plan_ = WEFT_FUNCTION(file, cufftMakePlan1d);
    set_stream_ = WEFT_FUNCTION(file, cufftSetStream);
    set_work_area_ = WEFT_FUNCTION(file, cufftSetWorkArea);
    run_single_ = WEFT_FUNCTION(file, cufftExecC2C);
    run_double_ = WEFT_FUNCTION(file, cufftExecZ2Z);
    cufftHandle trial{};
    library_.check(create_(&trial), "create a plan");
    destroy_(trial);
  }

  const Plan& plan_for(cufftType type, int length, int rows) {
    const std::tuple key{type, length, rows};
    if (const auto known = plans_.find(key); known != plans_.end()) return known->second;
    device_.activate();
    cufftHandle handle{};
    library_.check(create_(&handle), "create a plan");
    Plan& plan = plans_[key] = {handle};
    std::size_t bytes = 0;
    library_.check(set_allocation_(handle, 0), "leave the workspace to Weft");
    library_.check(make_plan_(handle, length, type, rows, &bytes), "make a plan");
    library_.check(set_stream_(handle, static_cast<cudaStream_t>(device_.stream())),
                   "take the stream");
    plan.workspace_bytes = static_cast<Index>(bytes);
    return plan;
  }

  const Device& device_;
  Arena& arena_;
  VendorLibrary library_{device_, "cuFFT", "WEFT_NO_CUFFT", "Fourier transforms"};
  std::map<std::tuple<cufftType, int, int>, Plan> plans_;
  decltype(&cufftCreate) create_ = nullptr;
  decltype(&cufftDestroy) destroy_ = nullptr;
  decltype(&cufftSetAutoAllocation) set_allocation_ = nullptr;
  decltype(&cufftMakePlan1d) make_plan_ = nullptr;
  decltype(&cufftSetStream) set_stream_ = nullptr;
  decltype(&cufftSetWorkArea) set_work_area_ = nullptr;
  decltype(&cufftExecC2C) run_single_ = nullptr;
  decltype(&cufftExecZ2Z) run_double_ = nullptr;
};

#else

class Cufft {
 public:
  Cufft(const Device& device, Arena& /*arena*/)
      : library_(device, "cuFFT", "WEFT_NO_CUFFT", "Fourier transforms") {}

  bool try_transform(const Tensor& /*rows*/, bool /*is_inverse*/) { return library_.open_absent(); }

 private:
  VendorLibrary library_;
};

#endif

}  // namespace weft::gpu
