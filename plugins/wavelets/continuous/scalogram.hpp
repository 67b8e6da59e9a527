// The picture of a continuous transform.
#pragma once

#include <wavelets/continuous/options.hpp>

namespace weft::wavelets::continuous {

Shape scalogram_shape();

/// `power` is MeanPower::means() of all the scales.
void draw_scalogram(const Setup& setup, std::string_view title, const std::vector<double>& power,
                    const Tensor& picture);

}  // namespace weft::wavelets::continuous
