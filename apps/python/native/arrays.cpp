#include "arrays.hpp"

#include <nanobind/ndarray.h>

#include "values.hpp"

namespace weft::python {
namespace {

using AnyArray = nb::ndarray<nb::ro>;

/// DLPack's codes for host memory that a GPU's runtime has pinned, and for CUDA's managed memory.
constexpr int pinned_by_cuda = 3, pinned_by_rocm = 11, managed_by_cuda = 13;

weft_device device_of(const AnyArray& array) {
  const int type = array.device_type();
  if (type == pinned_by_cuda || type == pinned_by_rocm) return {WEFT_DEVICE_CPU, 0};
  return {type == managed_by_cuda ? WEFT_DEVICE_CUDA : type, array.device_id()};
}

weft_dtype dtype_of_array(const AnyArray& array) {
  const nb::dlpack::dtype type = array.dtype();
  if (type == nb::dtype<bool>()) return dtype_of<std::uint8_t>();
  const bool is_real =
      type.code <= WEFT_FLOAT && type.bits <= 64 && type.bits >= (type.code == WEFT_FLOAT ? 32 : 8);
  const bool is_complex = type.code == WEFT_COMPLEX && type.bits >= 64;
  if (type.lanes != 1 || !(is_real || is_complex))
    throw nb::type_error("an array must hold integers, float32 or float64, real or complex");
  return {type.code, type.bits, 1};
}

Tensor tensor_from(nb::handle object, KeptData& owner) {
  const auto array = std::make_shared<AnyArray>();
  if (!nb::try_cast(object, *array, false))
    throw nb::type_error("an array has neither DLPack nor a buffer of plain numbers");
  const std::size_t axes = array->ndim();
  if (axes < 1 || axes > WEFT_MAX_DIMS)
    throw InputError(concat("an array must have 1 to ", +WEFT_MAX_DIMS, " axes, not ", axes));
  owner.memory.push_back(array);
  return Tensor(array->data(), dtype_of_array(*array),
                {array->shape_ptr(), array->shape_ptr() + axes},
                {array->stride_ptr(), array->stride_ptr() + axes})
      .on(device_of(*array));
}

template <class Framework>
nb::object export_as(const Tensor& tensor, nb::handle owner) {
  const weft_tensor& raw = tensor.raw();
  const std::vector<std::size_t> shape(raw.shape, raw.shape + raw.ndim);
  static std::max_align_t nothing;  // An empty array needs an address too.
  return nb::ndarray<Framework>(tensor.size() > 0 ? raw.data : &nothing, shape.size(), shape.data(),
                                owner, raw.strides, {raw.dtype.code, raw.dtype.bits, 1},
                                raw.device.type, raw.device.id)
      .cast(nb::rv_policy::reference);
}

}  // namespace

KeptData data_from(nb::handle data) {
  KeptData kept;
  if (!data[0].is_none()) kept.tensor = tensor_from(data[0], kept);
  for (const auto [name, array] : nb::cast<nb::dict>(data[1]))
    kept.arrays.emplace_back(text_from(name), tensor_from(array, kept));
  kept.attributes = options_from(nb::cast<nb::dict>(data[2]));
  return kept;
}

nb::tuple to_python(const KeptData& data) {
  using Shares = decltype(KeptData::memory);
  const nb::capsule owner(new Shares(data.memory),
                          [](void* shares) noexcept { delete static_cast<Shares*>(shares); });
  const auto array_of = [&](const Tensor& tensor) -> nb::object {
    if (!tensor) return nb::none();
    return tensor.is_on_device() ? export_as<nb::array_api>(tensor, owner)
                                 : export_as<nb::numpy>(tensor, owner);
  };
  const nb::dict arrays;
  for (const auto& [name, array] : data.arrays) arrays[to_python(name)] = array_of(array);
  return nb::make_tuple(array_of(data.tensor), arrays, to_python(Value(data.attributes)));
}

}  // namespace weft::python
