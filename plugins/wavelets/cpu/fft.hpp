// Fast Fourier transforms of one block, in vector instructions.
#pragma once

#include <executors/cpu/simd.hpp>

#include <weft/tensor.hpp>

#include <memory>

namespace weft::wavelets::cpu {

/// A block has `length` complex numbers, and is aligned to 64 bytes. A spectrum is a block in an
/// order of this class's own. Threads may share one Fft.
template <class T>
class Fft {
 public:
  /// `length` is a power of two, and at least 64. Every instruction set gives the same bits.
  static std::unique_ptr<Fft> with(Simd simd, Index length);

  Fft() = default;
  Fft(const Fft&) = delete;
  Fft& operator=(const Fft&) = delete;
  virtual ~Fft() = default;

  /// Replaces a block of samples by its spectrum. `scratch` is another block.
  virtual void forward(T* block, T* scratch) const = 0;

  /// Makes a spectrum of a block that holds frequencies in their natural order.
  virtual void reorder(T* block, T* scratch) const = 0;

  /// The inverse transform of the product of two spectra, which is not scaled.
  virtual void inverse_of_product(const T* a, const T* b, T* samples, T* scratch) const = 0;
};

}  // namespace weft::wavelets::cpu
