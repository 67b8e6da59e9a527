#include <wavelets/kernels/pass.hpp>

namespace weft::wavelets {

std::vector<std::string> variant_names() {
  return {"fused", "row-column", "transposed", "reordered", "blocked", "tiled"};
}

void refuse_variant(Variant variant, const char* offered) {
  throw InputError(concat("this backend has no --variant ",
                          variant_names()[static_cast<int>(variant)], "; it has ", offered));
}

}  // namespace weft::wavelets
