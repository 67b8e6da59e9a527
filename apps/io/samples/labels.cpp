#include "samples/labels.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

namespace weft::formats {
namespace {

bool has_picture_axes(const Tensor& tensor) {
  return tensor.ndim() >= 2 && tensor.ndim() <= 3 && tensor.shape(2) <= 4;
}

/// Calls visit(label) for each pixel, in row-major order. A pixel has no label if it is transparent
/// or is no whole number.
template <class Visit>
void for_each_label(const Data& image, const Visit& visit) {
  const Tensor& tensor = image.tensor;
  const Index channels = tensor.shape(2);
  const bool has_alpha = ends_with_alpha(image.attributes, channels);
  const Index colours = channels - (has_alpha ? 1 : 0);
  const bool means_integers = meant_type(image).code != WEFT_FLOAT;
  visit_type(tensor, [&]<class T>(T) {
    const auto label_of = [&](const T* pixel) -> std::optional<Index> {
      if (has_alpha && pixel[colours * tensor.stride(2)] <= 0) return std::nullopt;
      for (Index colour = 1; colour < colours; ++colour) {
        if (std::islessgreater(pixel[colour * tensor.stride(2)], *pixel)) {
          throw InputError(
              "it is in colour, and --label chooses among numbers; save the labels in one channel "
              "or as a PNG or TIFF with a palette, or leave out --label");
        }
      }
      if constexpr (std::is_floating_point_v<T>) {
        const T whole = std::rint(*pixel);
        if (!(std::abs(whole) < 0x1p63) || (whole != *pixel && !means_integers))
          return std::nullopt;
        return static_cast<Index>(whole);
      } else {
        return static_cast<Index>(*pixel);
      }
    };
    for (Index y = 0; y < tensor.shape(0); ++y) {
      const T* row = tensor.data<T>() + y * tensor.stride(0);
      for (Index x = 0; x < tensor.shape(1); ++x) visit(label_of(row + x * tensor.stride(1)));
    }
  });
}

[[noreturn]] void refuse_label(const Data& image, Index absent) {
  constexpr std::size_t most_listed = 20;
  std::set<Index> present;
  for_each_label(image, [&](std::optional<Index> label) {
    if (label) present.insert(*label);
  });
  if (present.empty())
    throw InputError("it holds no whole numbers, and so no labels; leave out --label");
  const std::vector<Index> listed(
      present.begin(),
      std::next(present.begin(), static_cast<Index>(std::min(present.size(), most_listed))));
  throw InputError(concat(
      "it has no label ", absent, "; give --label one of ", join(listed),
      listed.size() < present.size()
          ? concat(" or ", present.size() - listed.size(), " more, up to ", *present.rbegin())
          : ""));
}

}  // namespace

Tensor without_batch_axes(Tensor mask) {
  while (mask.shape(0) == 1 && !has_picture_axes(mask) && mask.ndim() > 2) {
    const weft_tensor raw = mask.raw();
    mask = Tensor(raw.data, raw.dtype, {raw.shape + 1, raw.shape + raw.ndim},
                  {raw.strides + 1, raw.strides + raw.ndim});
  }
  return mask;
}

OwnedData select_labels(const Data& image, std::span<const Index> labels) {
  const Tensor& tensor = image.tensor;
  if (!has_picture_axes(tensor)) {
    throw InputError(concat("its shape is ", join(tensor.shape(), "x"),
                            ", and a label image is rows x columns; save one slice of it"));
  }
  OwnedData mask;
  mask.tensor = mask.allocate(dtype_of<std::uint8_t>(), {tensor.shape(0), tensor.shape(1)});
  auto* next = mask.tensor.data<std::uint8_t>();
  const std::set<Index> wanted(labels.begin(), labels.end());
  std::set<Index> absent = wanted;
  std::optional<Index> previous;
  bool is_selected = false;
  for_each_label(image, [&](std::optional<Index> label) {
    if (label != previous) {  // Labels come in runs.
      previous = label;
      is_selected = label && wanted.contains(*label);
      if (is_selected) absent.erase(*label);
    }
    *next++ = is_selected ? 255 : 0;
  });
  if (!absent.empty()) refuse_label(image, *absent.begin());
  return mask;
}

}  // namespace weft::formats
