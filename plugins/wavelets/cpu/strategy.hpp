// The strategies for CPUs.
#pragma once

#include <executors/cpu/executor.hpp>

#include <wavelets/transforms/strategy.hpp>

#include <memory>

namespace weft::wavelets {

std::unique_ptr<Strategy> wavelet_strategy(CpuExecutor& ex, Variant variant);

namespace cpu {

/// For analysis of images with two taps.
std::unique_ptr<Strategy> classic_haar(CpuExecutor& ex, Variant variant);

}  // namespace cpu
}  // namespace weft::wavelets
