#include "wavelets.hpp"

#include <weft/extensions/wavelets.h>
#include <weft/remote.hpp>

#include <array>
#include <list>

#include "dense_buffer.hpp"
#include "plugins.hpp"
#include "values.hpp"

namespace weft::python {
namespace {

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

/// The first idle engine, which is made if there is none.
const Engine& idle_engine() {
  if (idle_engines().empty()) idle_engines().emplace_back();
  return idle_engines().front();
}

const weft_wavelets& idle_table() { return *idle_engine().table; }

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

Index band_length(Index samples, Index taps, int mode) {
  if (samples < 1) throw InputError("an axis without samples cannot be transformed");
  return mode == WEFT_WAVELET_PERIODIZATION ? samples - samples / 2 : (samples + taps - 1) / 2;
}

Index signal_length(Index coefficients, Index taps, int mode) {
  const Index samples = 2 * coefficients - (mode == WEFT_WAVELET_PERIODIZATION ? 0 : taps - 2);
  if (samples > 0) return samples;
  throw InputError(concat("bands of ", coefficients,
                          " coefficients are too short for a wavelet of ", taps,
                          " taps; the wavelet and the mode must be those that made them"));
}

void transform_axis(weft_wavelet_transform request, const DenseBuffer& signal,
                    const DenseBuffer& low, const DenseBuffer& high, int axis) {
  if (signal.bytes() == 0) return;  // A batch may have no signals.
  const std::array bands{low.around(axis), high.around(axis)};
  request.levels = request.axis_count = request.axes[0] = 1;
  request.signal = signal.around(axis);
  request.bands = bands.data();
  request.band_count = std::ssize(bands);
  run_transform(request, signal.bytes());
}

// These two allocate their results, since Python would take longer for that than the kernels do.

nb::tuple split_axis(nb::handle signal, nb::handle band_type, const nb::bytes& filters, int mode,
                     Index given_axis) {
  const weft_wavelet_transform request = request_for(filters, mode, false);
  const DenseBuffer samples(signal, false);
  const int axis = samples.axis_for(given_axis);
  const nb::object shape =
      samples.shape_with(axis, band_length(samples.side(axis), request.taps, mode));
  const nb::object low = empty_array(shape, band_type);
  const nb::object high = empty_array(shape, band_type);
  transform_axis(request, samples, {low, true}, {high, true}, axis);
  return nb::make_tuple(low, high);
}

nb::object merge_axis(nb::handle low, nb::handle high, const nb::bytes& filters, int mode,
                      Index given_axis) {
  // All other modes have one inverse.
  const auto request = request_for(filters, mode == WEFT_WAVELET_PERIODIZATION ? mode : 0, true);
  const DenseBuffer lows(low, false);
  const int axis = lows.axis_for(given_axis);
  const nb::object signal = empty_array(
      lows.shape_with(axis, signal_length(lows.side(axis), request.taps, mode)), low.attr("dtype"));
  transform_axis(request, {signal, true}, lows, {high, false}, axis);
  return signal;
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

void sample_wavelet(nb::handle name, nb::handle points, nb::handle psi) {
  const DenseBuffer given(points, false);
  const DenseBuffer written(psi, true);
  const Tensor x(given.tensor());
  const Tensor values(written.tensor());
  if (!x.holds<double>() || !values.holds<double>() || values.size() != 2 * x.size())
    throw InputError("each point in float64 needs room for a complex128");
  abi::call(idle_table().sample_continuous, text_from(name).c_str(), x.data<double>(), x.size(),
            values.data<double>());
}

}  // namespace

void bind_wavelets(nb::module_& module) {
  module.def("band_length", band_length);
  module.def("signal_length", signal_length);
  module.def("split_axis", split_axis);
  module.def("merge_axis", merge_axis);
  module.def("transform_levels", transform_levels);
  module.def("free_wavelet_memory", [] { idle_engines().clear(); });
  module.def("wavelet_backend", [] { return to_python(backend_of(*idle_engine().operation)); });
  module.def("sample_wavelet", sample_wavelet);
  module.def("wavelet_names", wavelet_names);
  module.def("wavelet_filters", wavelet_filters);
}

}  // namespace weft::python
