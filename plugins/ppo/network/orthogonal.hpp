// Orthogonal initialisation of weights (Saxe et al., 2014).
#pragma once

#include <weft/tensor.hpp>

#include <cstdint>

namespace weft::ppo {

/// Fills a row-major matrix with random rows that are orthogonal and have the length `gain`. If it
/// has more rows than columns, that holds for its columns instead.
void fill_orthogonal(float* weights, Index rows, Index columns, float gain, std::uint64_t seed);

}  // namespace weft::ppo
