#include <wavelets/denoise/denoise.hpp>
#include <wavelets/operations.hpp>
#include <wavelets/transforms/dwt.hpp>
#include <wavelets/transforms/idwt.hpp>

void weft::wavelets::add_operations(const Operations<Kernels>& operations) {
  operations.add<Dwt>("dwt", "Splits an array into wavelet bands");
  operations.add<Idwt>("idwt", "Rebuilds an array from its wavelet bands");
  operations.add<Denoise>("denoise", "Removes noise by shrinking wavelet coefficients");
}
