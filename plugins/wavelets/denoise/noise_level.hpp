// Estimates the deviation of white noise, in one signal or in each of a batch.
#pragma once

#include <wavelets/cascade.hpp>
#include <wavelets/denoise/samples/noisy_signals.hpp>

namespace weft::wavelets {

/// Samples as NoisySignals has them, but perhaps shifted or mixed with other channels.
struct NoisySamples {
  const NoisySignals& origin;
  Tensor marked, filled;

  [[nodiscard]] const Tensor& without_holes() const { return filled ? filled : marked; }
};

/// `diagonal` is the finest diagonal band of the marked samples, by that layout.
std::vector<double> estimate_sigmas(Kernels& kernels, Communicator& ranks, const Layout& layout,
                                    const Tensor& diagonal, const NoisySamples& samples);

/// The same for one signal, from a transform of its own.
double estimate_sigma(Kernels& kernels, Communicator& ranks, const Layout& layout,
                      const NoisySamples& samples);

/// The signals in an array of this layout, which transforms every axis but a batch's last.
inline Index signals_in(const Layout& layout) {
  return std::ssize(layout.shape()) > layout.rank() ? layout.shape().back() : 1;
}

}  // namespace weft::wavelets
