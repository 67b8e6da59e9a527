#include <ppo/network/orthogonal.hpp>

#include <weft/sdk/random.hpp>

#include <numeric>
#include <vector>

namespace weft::ppo {

// The modified Gram-Schmidt process.
void fill_orthogonal(float* weights, Index rows, Index columns, float gain, std::uint64_t seed) {
  const Index count = lesser(rows, columns);
  const Index length = greater(rows, columns);
  std::vector<float> basis(count * length);
  const auto dot = [length](const float* a, const float* b) {
    return std::transform_reduce(a, a + length, b, 0.0F);
  };
  for (Index i = 0; i < count; ++i) {
    float* own = &basis[i * length];
    for (Index j = 0; j < length; ++j) own[j] = random_normal(seed, i * length + j);
    for (const float* earlier = basis.data(); earlier != own; earlier += length) {
      const float projection = dot(own, earlier);
      for (Index j = 0; j < length; ++j) own[j] -= projection * earlier[j];
    }
    const float norm = greater(std::sqrt(dot(own, own)), 1e-20F);
    for (Index j = 0; j < length; ++j) {
      own[j] /= norm;
      weights[rows <= columns ? i * columns + j : j * columns + i] = gain * own[j];
    }
  }
}

}  // namespace weft::ppo
