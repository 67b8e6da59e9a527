#include "wavelets.hpp"

#include <weft/extensions/wavelets.h>

#include <array>
#include <bit>
#include <list>

#include "plugins.hpp"
#include "values.hpp"

namespace weft::python {
namespace {

/// The buffer of a dense array. It takes a tenth of the time to get that nanobind's ndarray does.
class DenseBuffer {
 public:
  DenseBuffer(nb::handle array, bool is_written) {
    const int flags = PyBUF_C_CONTIGUOUS | PyBUF_FORMAT | (is_written ? PyBUF_WRITABLE : 0);
    if (PyObject_GetBuffer(array.ptr(), &view_, flags) != 0) throw nb::python_error();
  }
  DenseBuffer(const DenseBuffer&) = delete;
  DenseBuffer& operator=(const DenseBuffer&) = delete;
  ~DenseBuffer() { PyBuffer_Release(&view_); }

  [[nodiscard]] Index bytes() const { return view_.len; }

  [[nodiscard]] weft_tensor tensor() const {
    if (view_.ndim > WEFT_MAX_DIMS) throw InputError("the array has too many axes");
    return with_shape({view_.shape, static_cast<std::size_t>(view_.ndim)});
  }

  /// As three axes: all those before `axis`, that one, and all those after it.
  [[nodiscard]] weft_tensor around(int axis) const {
    if (axis < 0 || axis >= view_.ndim) throw InputError("the array has no such axis");
    std::array<Py_ssize_t, 3> shape{1, 1, 1};
    for (int a = 0; a < view_.ndim; ++a) shape[a < axis ? 0 : a == axis ? 1 : 2] *= view_.shape[a];
    return with_shape(shape);
  }

 private:
  [[nodiscard]] weft_tensor with_shape(std::span<const Py_ssize_t> shape) const {
    weft_tensor tensor{};
    tensor.data = view_.buf;
    tensor.device = {WEFT_DEVICE_CPU, 0};
    tensor.ndim = static_cast<int>(shape.size());
    tensor.dtype = dtype();
    Index stride = 1;
    for (int axis = tensor.ndim; axis-- > 0; stride *= shape[axis]) {
      tensor.shape[axis] = tensor.global_shape[axis] = shape[axis];
      tensor.strides[axis] = stride;
    }
    return tensor;
  }

  /// The format is as in the module `struct`.
  [[nodiscard]] weft_dtype dtype() const {
    std::string_view format = view_.format;
    if (format.starts_with(std::endian::native == std::endian::little ? '<' : '>'))
      format.remove_prefix(1);
    const auto bits = static_cast<std::uint8_t>(8 * view_.itemsize);
    for (const auto& [letters, code] : std::initializer_list<std::pair<std::string_view, int>>{
             {"df", WEFT_FLOAT}, {"BHILQ", WEFT_UINT}, {"bhilq", WEFT_INT}}) {
      if (format.size() == 1 && letters.find(format[0]) != std::string_view::npos)
        return {static_cast<std::uint8_t>(code), bits, 1};
    }
    throw nb::type_error("an array must hold integers, float32 or float64");
  }

  Py_buffer view_{};
};

/// An instance of `dwt` on the processor, which one thread at a time uses.
struct Engine {
  Engine() {
    const auto plugins = registry();
    // A job of no size stays off a GPU.
    operation = plugins->create("dwt", {}, {.work = Work()});
    table = static_cast<const weft_wavelets*>(operation->extension(WEFT_EXTENSION_WAVELETS));
    if (table != nullptr) return;
    operation = plugins->create("dwt", {}, {.backend = "serial"});
    table = static_cast<const weft_wavelets*>(operation->extension(WEFT_EXTENSION_WAVELETS));
    if (table == nullptr) throw Error("a plugin has replaced `dwt`, which weft.pywt needs");
  }

  std::unique_ptr<Operation> operation;
  const weft_wavelets* table = nullptr;
};

/// Those that no thread is using. The GIL guards them.
std::list<Engine>& idle_engines() {
  static std::list<Engine>& idle = *new std::list<Engine>;
  return idle;
}

/// That of the first idle engine, which is made if there is none.
const weft_wavelets& idle_table() {
  if (idle_engines().empty()) idle_engines().emplace_back();
  return *idle_engines().front().table;
}

void run_transform(const weft_wavelet_transform& request, Index signal_bytes) {
  constexpr Index least_bytes_without_gil = 32 << 10;  // Less takes a few microseconds.
  constexpr Index most_bytes_to_keep_for = 256 << 20;  // An engine keeps its scratch memory.
  std::list<Engine>& idle = idle_engines();
  const weft_wavelets& table = idle_table();
  if (signal_bytes < least_bytes_without_gil)
    return abi::call(table.transform, table.self, &request);
  std::list<Engine> own;
  own.splice(own.begin(), idle, idle.begin());
  without_gil([&] { abi::call(table.transform, table.self, &request); });
  if (signal_bytes <= most_bytes_to_keep_for) idle.splice(idle.begin(), own);
}

weft_wavelet_transform request_for(const nb::bytes& filters, int mode, bool is_inverse) {
  weft_wavelet_transform request{};
  request.filters = static_cast<const double*>(filters.data());
  request.taps = static_cast<std::int32_t>(filters.size() / (4 * sizeof(double)));
  request.mode = mode;
  request.is_inverse = is_inverse ? 1 : 0;
  return request;
}

void transform_axis(nb::handle signal, nb::handle low, nb::handle high, const nb::bytes& filters,
                    int mode, int axis, bool is_inverse) {
  const DenseBuffer samples(signal, is_inverse);
  const DenseBuffer lows(low, !is_inverse);
  const DenseBuffer highs(high, !is_inverse);
  if (samples.bytes() == 0) return;  // A batch may have no signals.
  const std::array bands{lows.around(axis), highs.around(axis)};
  weft_wavelet_transform request = request_for(filters, mode, is_inverse);
  request.levels = request.axis_count = request.axes[0] = 1;
  request.signal = samples.around(axis);
  request.bands = bands.data();
  request.band_count = std::ssize(bands);
  run_transform(request, samples.bytes());
}

void transform_levels(nb::handle signal, const nb::list& arrays, const nb::bytes& filters, int mode,
                      const nb::tuple& axes, int levels, bool is_inverse) {
  const DenseBuffer samples(signal, is_inverse);
  std::list<DenseBuffer> buffers;
  std::vector<weft_tensor> bands;
  for (const nb::handle band : arrays)
    bands.push_back(buffers.emplace_back(band, !is_inverse).tensor());
  weft_wavelet_transform request = request_for(filters, mode, is_inverse);
  if (axes.size() > WEFT_WAVELET_MAX_AXES) throw InputError("there are too many axes");
  for (const nb::handle axis : axes) request.axes[request.axis_count++] = nb::cast<int>(axis);
  request.levels = levels;
  request.signal = samples.tensor();
  request.bands = bands.data();
  request.band_count = std::ssize(bands);
  run_transform(request, samples.bytes());
}

nb::list wavelet_names() {
  const weft_wavelets& table = idle_table();
  nb::list names;
  for (int i = 0; const char* name = table.name(i); ++i) names.append(name);
  return names;
}

nb::bytes wavelet_filters(nb::handle name) {
  std::vector<double> filters(std::size_t{4} * WEFT_WAVELET_MAX_TAPS);
  std::int32_t taps = 0;
  abi::call(idle_table().filters, text_from(name).c_str(), filters.data(), &taps);
  return nb::bytes(filters.data(), 4 * sizeof(double) * taps);
}

}  // namespace

void bind_wavelets(nb::module_& module) {
  module.def("transform_axis", transform_axis);
  module.def("transform_levels", transform_levels);
  module.def("free_wavelet_memory", [] { idle_engines().clear(); });
  module.def("wavelet_names", wavelet_names);
  module.def("wavelet_filters", wavelet_filters);
}

}  // namespace weft::python
