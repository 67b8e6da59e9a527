// Samples that are NaN or infinite. Left in, each would spread over all that its filters reach.
// These take arrays of floats in host memory, with up to three axes.
#pragma once

#include <algorithms/wavelet/engine.hpp>

namespace weft::wavelet {

/// Gives each hole in `part`, a dense copy of some rows of `whole`, the mean of the nearest
/// samples.
void fill_holes(Engine& engine, const Tensor& whole, const Tensor& part);

/// Copies the holes, and nothing else, between arrays of one shape.
void restore_holes(const Tensor& from, const Tensor& to);

}  // namespace weft::wavelet
