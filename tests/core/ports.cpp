// The host checks where a port's tensors lie, and lets a caller keep an output.
#include <weft/registry.hpp>

#include <array>

#include "emulator/cuda_runtime.hpp"
#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

TEST_SUITE_BEGIN("core");

TEST_CASE("an output that was allocated through the host is kept without a copy") {
  auto primitives = Registry().create("_primitives", {}, {.backend = "serial"});
  std::array<std::uint32_t, 3> keys{5, 1, 2};
  primitives->port("keys") = Tensor(keys.data(), {1, 3});
  primitives->run();
  const KeptData kept = keep(*primitives, "scan");
  CHECK(kept.tensor.bytes() == primitives->port("scan").bytes());

  keys = {7, 7, 7};
  for (int run = 0; run < 3; ++run) {
    primitives->run();
    CHECK(primitives->port("scan").data<Index>()[2] == 14);
  }
  primitives.reset();
  CHECK(kept.tensor.data<Index>()[2] == 6);
}

TEST_CASE("any other output is copied when it is kept") {
  auto scale = Registry({kit_plugin}).create("scale", {{"gain", 2}});
  CHECK(message_of<InputError>([&] { (void)keep(*scale, "output"); }) ==
        Containing{"has not been made yet"});
  const std::array<std::uint8_t, 4> pixels{1, 2, 3, 4};
  scale->port("input") = Tensor(pixels.data(), {2, 2});
  scale->run();
  const KeptData kept = keep(*scale, "output");
  CHECK(kept.tensor.bytes() != scale->port("output").bytes());
  scale.reset();
  CHECK(kept.tensor.shape() == std::vector<Index>{2, 2});
  CHECK(kept.tensor.data<std::uint8_t>()[3] == 8);
}

TEST_CASE("an input on a device that its port does not declare is refused") {
  const Registry registry({paths::plugins, paths::emulated});
  const std::array<std::int32_t, 1> zero{};
  const auto refusal = [&](const char* name, const char* port, const char* backend,
                           weft_device device) {
    const auto operation = registry.create(name, {}, {.backend = backend});
    operation->port(port) = Tensor(zero.data(), {1}).on(device);
    return message_of<InputError>([&] { operation->start(); });
  };
  CHECK(refusal("dwt", "input", "serial", {WEFT_DEVICE_CUDA, 0}) ==
        "the input 'input' must be in host memory");
  CHECK(refusal("cartpole", "actions", "serial", {WEFT_DEVICE_CUDA, 0}) ==
        "the input 'actions' must be in host memory");
  CHECK(refusal("cartpole", "actions", "emulated", {WEFT_DEVICE_ROCM, 0}) ==
        "the input 'actions' cannot be on a device of the type 10");
  CHECK(refusal("cartpole", "actions", "emulated", {WEFT_DEVICE_CUDA, 1}) ==
        "the input 'actions' is on device 1, and the operation runs on device 0");
}

TEST_CASE("a dense input in a device's memory is used where it lies") {
  const std::array<std::uint32_t, 4> keys{5, 1, 2, 9};
  void* memory = nullptr;
  REQUIRE(cudaMalloc(&memory, sizeof keys) == cudaSuccess);
  cudaMemcpyAsync(memory, keys.data(), sizeof keys, cudaMemcpyHostToDevice, nullptr);
  cudaStreamSynchronize(nullptr);
  const Tensor square = Tensor(memory, dtype_of<std::uint32_t>(), {2, 2}).on({WEFT_DEVICE_CUDA, 0});

  const auto primitives = Registry({paths::emulated}).create("_primitives");
  primitives->port("keys") = square;
  CHECK(primitives->run().metric("sum") == 17);
  primitives->port("keys") = square.slice(1, 0, 1);
  CHECK(message_of<InputError>([&] { primitives->run(); }) == Containing{"must be dense"});
  cudaFree(memory);
}

TEST_CASE("an output on a device that its port does not declare fails the run") {
  static const weft_port output{
      .name = "result", .kind = WEFT_PORT_ARRAY, .role = WEFT_PORT_OUTPUT, .devices = host_only};
  static const std::array<const weft_port*, 2> ports{&output, nullptr};
  static const weft_operation table{
      .kind = WEFT_TRANSFORM,
      .ports = ports.data(),
      .start = [](void*, const weft_data*, weft_error*) -> weft_status { return WEFT_OK; },
      .publish = [](void*, weft_data* data, weft_error*) -> weft_status {
        data[0].tensor = Tensor(nullptr, dtype_of<float>(), {1}).on({WEFT_DEVICE_CUDA, 0}).raw();
        return WEFT_OK;
      },
      .destroy = [](void*) {}};
  const auto operation = abi::adopt({&table, nullptr}, {});
  operation->start();
  CHECK(message_of<Error>([&] { operation->publish(); }) ==
        "the output 'result' must be in host memory");
}
