#include <wavelets/continuous/cwt.hpp>
#include <wavelets/decompositions/dual_tree.hpp>
#include <wavelets/decompositions/fully_separable.hpp>
#include <wavelets/decompositions/multiresolution.hpp>
#include <wavelets/decompositions/packets.hpp>
#include <wavelets/decompositions/starlet.hpp>
#include <wavelets/decompositions/stationary.hpp>
#include <wavelets/denoise/denoise.hpp>
#include <wavelets/operations.hpp>
#include <wavelets/transforms/dwt.hpp>
#include <wavelets/transforms/forward.hpp>
#include <wavelets/transforms/idwt.hpp>
#include <wavelets/transforms/inverse.hpp>

namespace weft::wavelets {
namespace {

template <class Kind>
void add_with_inverse(const Operations<Kernels>& operations, const char* summary) {
  operations.add<Forward<Kind>>(Kind::name, summary);
  operations.add<Inverse<Kind>>(concat('i', Kind::name),
                                concat("Rebuilds an array from the bands of ", Kind::name));
}

}  // namespace

void add_operations(const Operations<Kernels>& operations) {
  operations.add<Dwt>("dwt", "Splits an array into wavelet bands");
  operations.add<Idwt>("idwt", "Rebuilds an array from its wavelet bands");
  operations.add<Denoise>("denoise", "Removes noise by shrinking wavelet coefficients");
  add_with_inverse<Stationary>(operations, "Splits an array into stationary wavelet bands");
  add_with_inverse<Packets>(operations, "Splits an array into wavelet packets");
  add_with_inverse<Starlet>(operations, "Splits an array into isotropic scales, as astronomers do");
  add_with_inverse<DualTree>(operations, "Splits an array into complex bands of six directions");
  add_with_inverse<FullySeparable>(operations, "Splits an array into bands, one axis at a time");
  add_with_inverse<Multiresolution>(operations, "Splits an array into parts that add up to it");
  add_cwt(operations);
}

}  // namespace weft::wavelets
