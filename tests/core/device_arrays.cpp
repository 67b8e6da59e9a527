// Inputs and outputs in a GPU's memory, on the emulator.
#include <weft/registry.hpp>

#include <cmath>

#include "check/support/random.hpp"
#include "check/support/runner.hpp"
#include "emulator/cuda_runtime.hpp"
#include "support/emulated_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

/// A few numbers, such as a filter's taps or a flag.
constexpr double few_bytes = 256;

/// Noise in host memory, and a copy of it on device 0.
template <class T>
struct Mirrored {
  explicit Mirrored(const std::vector<Index>& shape, double least = 0, double most = 1)
      : samples(Tensor(nullptr, dtype_of<T>(), shape).size()), on_host(samples.data(), shape) {
    for (Random random(9); T & sample : samples)
      sample = static_cast<T>(least + (most - least) * random.real());
    REQUIRE(cudaSetDevice(0) == cudaSuccess);
    REQUIRE(cudaMalloc(&memory, samples.size() * sizeof(T)) == cudaSuccess);
    on_device = Tensor(memory, dtype_of<T>(), shape).on({WEFT_DEVICE_CUDA, 0});
    upload();
  }
  Mirrored(const Mirrored&) = delete;
  Mirrored& operator=(const Mirrored&) = delete;
  ~Mirrored() { cudaFree(memory); }

  void upload() {
    cudaMemcpyAsync(memory, samples.data(), samples.size() * sizeof(T), cudaMemcpyHostToDevice,
                    nullptr);
    cudaStreamSynchronize(nullptr);
  }

  std::vector<T> samples;
  Tensor on_host, on_device;
  void* memory = nullptr;
};

/// The types and the elements of all the arrays, to compare bit by bit.
std::string content_of(const Data& data) {
  std::string content;
  for (const Tensor& tensor : data.tensors()) {
    std::string elements(tensor.shape(0) * tensor.row_bytes(), ' ');
    pack(tensor, reinterpret_cast<std::byte*>(elements.data()));
    content += name_of(tensor.dtype()) + elements;
  }
  return content;
}

struct DeviceRun {
  DeviceRun(const std::string& name, const Options& options, const Data& input, bool stays,
            const std::string& port = "output")
      : operation(registry_with_emulator().create(name, options, {.backend = "emulated"})) {
    operation->data(name == "idwt" && input.tensor ? "packed" : "input") = input;
    operation->data("output").is_wanted = false;
    operation->data(port).is_wanted = true;
    operation->data(port).stays_on_device = stays;
    operation->run();
    usage = operation->device_usage();
    output = operation->data(port);
    content = content_of(keep(*operation, port));
  }

  std::unique_ptr<Operation> operation;
  DeviceUsage usage;
  Data output;
  std::string content;
};

/// Checks that the result is the same wherever the input and the output lie. Returns the run that
/// has both on the device.
DeviceRun same_everywhere(const std::string& name, const Options& options, const Data& on_host,
                          const Data& on_device, const std::string& port = "output") {
  const std::string expected = DeviceRun(name, options, on_host, false, port).content;
  CHECK((DeviceRun(name, options, on_host, true, port).content == expected));
  const DeviceRun returned(name, options, on_device, false, port);
  CHECK_FALSE(returned.output.is_on_device());
  CHECK((returned.content == expected));
  DeviceRun stayed(name, options, on_device, true, port);
  CHECK((stayed.content == expected));
  return stayed;
}

}  // namespace

TEST_SUITE_BEGIN("gpu");

TEST_CASE("five levels of Haar on a device array are one kernel each way, and move no array") {
  const Mirrored<float> image({64, 128});
  const Options haar{{"levels", 5}, {"spread-nans", true}};
  const DeviceRun dwt = same_everywhere("dwt", haar, {image.on_host}, {image.on_device});
  const DeviceRun idwt("idwt", {}, dwt.output, true);
  for (const DeviceRun* run : {&dwt, &idwt}) {
    CHECK(run->output.is_on_device());
    CHECK(run->usage.metric("kernels") == 1);
    CHECK(run->usage.metric("waits") == 0);
    CHECK(run->usage.metric("bytes_to_device") < few_bytes);
    CHECK(run->usage.metric("bytes_to_host") == 0);
  }
  CHECK(keep(*idwt.operation, "output").tensor.data<float>()[999] ==
        doctest::Approx(image.samples[999]));

  const DeviceRun checked("dwt", {{"levels", 5}}, {image.on_device}, true);
  CHECK(checked.usage.metric("kernels") == 2);
  CHECK(checked.usage.metric("bytes_to_host") == sizeof(int));
}

TEST_CASE("from host memory each array crosses once, in its own type and through pinned memory") {
  const Mirrored<std::uint8_t> image({64, 128}, 0, 256);
  const Index pageable_before = emulator::counts().pageable_bytes;
  const DeviceRun dwt("dwt", {{"levels", 5}}, {image.on_host}, false);
  const DeviceRun idwt("idwt", {}, dwt.output, false);
  CHECK(dwt.usage.metric("bytes_to_device") < 64 * 128 + few_bytes);
  CHECK(dwt.usage.metric("bytes_to_host") == 4 * 64 * 128);
  CHECK(idwt.usage.metric("bytes_to_device") < 4 * 64 * 128 + few_bytes);
  CHECK(idwt.usage.metric("bytes_to_host") == 4 * 64 * 128);
  CHECK(emulator::counts().pageable_bytes == pageable_before);
}

TEST_CASE("transforms take device arrays of any type and with any strides") {
  const Mirrored<std::int16_t> volume({12, 21, 3}, -900, 900);
  const auto mirror = [](const Tensor& array) {  // Without row 0, and with its columns reversed.
    weft_tensor view = array.slice(0, 1, 11).slice(1, 20, 1).raw();
    view.shape[1] = view.global_shape[1] = 21;
    view.strides[1] = -3;
    return Data{.tensor = Tensor(view), .attributes = {{"channel-axis", 2}}};
  };
  for (const char* wavelet : {"db2", "int53"}) {
    for (const char* form : {"output", "packed"}) {
      CAPTURE(wavelet);
      const DeviceRun dwt = same_everywhere("dwt", {{"wavelet", wavelet}, {"levels", 2}},
                                            mirror(volume.on_host), mirror(volume.on_device), form);
      CHECK(dwt.output.is_on_device());
      same_everywhere("idwt", {}, keep(*dwt.operation, form), dwt.output);
    }
  }

  // The host reads these: to check that floats are whole, to size wide integers, and to draw.
  Mirrored<double> whole({40}, 7, 7);
  same_everywhere("dwt", {{"wavelet", "int53"}}, {whole.on_host}, {whole.on_device});
  const Mirrored<std::int64_t> wide({40}, -1e6, 1e6);
  same_everywhere("dwt", {}, {wide.on_host}, {wide.on_device});
  const Mirrored<std::uint8_t> rgba({8, 8, 4}, 0, 3);
  const Options alpha{{"channel-axis", 2}, {"has-alpha", true}};
  same_everywhere("dwt", {}, {rgba.on_host, {}, alpha}, {rgba.on_device, {}, alpha}, "picture");

  whole.samples[13] = std::nan("");
  whole.upload();
  CHECK(message_of<InputError>([&] { DeviceRun("dwt", {}, {whole.on_device}, true); }) ==
        Containing{"missing samples"});
}

TEST_CASE("denoise keeps a signal on the device, unless it may have samples to exclude") {
  const auto uploads_of = [](const auto& array, const Options& options, const Options& attributes) {
    const DeviceRun run = same_everywhere("denoise", options, {array.on_host, {}, attributes},
                                          {array.on_device, {}, attributes});
    CHECK(run.output.is_on_device());
    return run.usage.metric("bytes_to_device");
  };
  const Mirrored<std::uint16_t> colours({16, 24, 2}, 0, 65536);
  CHECK(uploads_of(colours, {{"sigma", 9000}}, {{"channel-axis", 2}}) < few_bytes);
  CHECK(uploads_of(colours, {{"sigma", 9000}}, {{"channel-axis", 2}, {"has-alpha", true}}) >
        2 * 16 * 24);
  const Mirrored<std::int8_t> negatives({300}, -128, 128);
  CHECK(uploads_of(negatives, {{"sigma", 40}}, {}) >= 300);

  Mirrored<float> image({20, 40});
  const Options rows{{"axes", 1}, {"shifts", 1}};  // They go through the kernels as a batch.
  CHECK(uploads_of(image, {}, {}) < few_bytes);
  CHECK(uploads_of(image, rows, {}) < 4 * 20 * 40);
  std::fill_n(image.samples.begin(), 6 * 40, 0.5F);
  image.upload();
  CHECK(uploads_of(image, {}, {}) > 4 * 20 * 40);
  CHECK(uploads_of(image, {{"sigma", 0.1}}, {}) < few_bytes);
  image.samples[500] = std::nanf("");
  image.upload();
  CHECK(uploads_of(image, {{"sigma", 0.1}}, {}) > 4 * 20 * 40);
  CHECK(uploads_of(image, rows, {}) > 4 * 20 * 40);
  same_everywhere("denoise", {{"keep", 0.1}, {"levels", 1}, {"precision", "float32"}},
                  {colours.on_host.slice(2, 0, 1)}, {colours.on_device.slice(2, 0, 1)});
}

TEST_CASE("on the caller's stream, nobody waits between its work and the operations'") {
  Mirrored<float> image({32, 32});
  cudaStream_t stream = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  {
    const auto dwt =
        registry_with_emulator().create("dwt", {{"spread-nans", true}}, {.stream = stream});
    CHECK(stream_of(*dwt)->stream == stream);
    dwt->port("input") = image.on_device;
    dwt->data("output").stays_on_device = true;
    cudaMemsetAsync(image.memory, 0, sizeof(float) * 32 * 32, stream);
    dwt->run();
    CHECK(dwt->device_usage().metric("waits") == 0);
    CHECK(keep(*dwt, "output").array("aa_5").data<float>()[0] == 0);
  }
  cudaStreamDestroy(stream);
}

TEST_CASE("an input on a device takes `auto` to that device, however small it is") {
  const Mirrored<float> signal({16});
  const auto dwt = registry_with_emulator().create("dwt");
  dwt->port("input") = signal.on_device;
  dwt->run();
  CHECK(backend_of(*dwt) == "emulated");
}
