// The strategies for CPUs.
#pragma once

#include <weft/sdk/cpu_executor.hpp>

#include <algorithms/wavelet/strategy.hpp>

#include <memory>

namespace weft::wavelet {

std::unique_ptr<Strategy> wavelet_strategy(CpuExecutor& ex, Variant variant);

namespace cpu {

/// For analysis of images with two taps.
std::unique_ptr<Strategy> classic_haar(CpuExecutor& ex, Variant variant);

}  // namespace cpu
}  // namespace weft::wavelet
