#include <ppo/trainer/gradient_sum.hpp>

#include <weft/sdk/ranks/collectives.hpp>

namespace weft::ppo {

void sum_gradients(Communicator& ranks, std::span<float> gradient) { all_reduce(ranks, gradient); }

}  // namespace weft::ppo
