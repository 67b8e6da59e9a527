#include <wavelets/steps/gains.hpp>

#include <wavelets/arrays/alpha.hpp>
#include <wavelets/arrays/convert.hpp>
#include <wavelets/transforms/options.hpp>

namespace weft::wavelets {

Gains::Gains(std::vector<double> gains, int levels) : gains_(std::move(gains)) {
  if (std::ssize(gains_) > levels + 1) {
    throw InputError(concat("--gains has ", gains_.size(), " numbers, but there are only ", levels,
                            " levels and the approximation"));
  }
  gains_.resize(levels + 1, 1);
}

// Signed integers keep their type: they hold negative results, and a sound needs it to be written.
void Gains::adapt_to_result(const Layout& layout, Options& attributes) {
  const int last = static_cast<int>(layout.shape().size()) - 1;
  if (has_alpha(layout.shape(), attributes) && layout.axes().back() != last) alpha_axis_ = last;
  const auto* integers = find_item<std::string>(attributes, "integers");
  if (gains_.back() != 1 && integers != nullptr && integers->starts_with('u'))
    attributes = without(std::move(attributes), "integers");
}

DeviceTensor Gains::load(Kernels& kernels, const Tensor& band, weft_dtype dtype, int level) const {
  const double gain = level > 0 ? gains_[level - 1] : gains_.back();
  DeviceTensor weighted = to_device_as(kernels, band, dtype, gain);
  if (alpha_axis_ && gain != 1) {
    const Index alpha = band.shape(*alpha_axis_) - 1;
    copy_array(kernels, to_device_as(kernels, band.slice(*alpha_axis_, alpha, 1), dtype).view,
               weighted.view.slice(*alpha_axis_, alpha, 1));
  }
  return weighted;
}

}  // namespace weft::wavelets
