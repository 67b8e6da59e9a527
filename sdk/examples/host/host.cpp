// A program that runs an operation on its own arrays:  host [BACKEND]
//
// It fills a hole in a ramp by blending in a flat patch, which must give the ramp back.
#include <weft/registry.hpp>

#include <cmath>
#include <iostream>
#include <vector>

int main(int argc, char** argv) try {
  constexpr weft::Index side = 64;
  const auto ramp = [](weft::Index pixel) { return static_cast<float>(pixel % side) / side; };
  std::vector<float> target(side * side);
  for (weft::Index pixel = 0; pixel < side * side; ++pixel) target[pixel] = ramp(pixel);
  target[30 * side + 30] = 100;
  const std::vector<float> patch(20 * 20, 0.5F);

  const weft::Registry registry;
  const auto blend = registry.create<weft::Solver>("poisson", {{"at", "20,20"}},
                                                   {.backend = argc > 1 ? argv[1] : "auto"});
  blend->port("source") = weft::Tensor(patch.data(), {20, 20});
  blend->port("target") = weft::Tensor(target.data(), {side, side});
  const weft::Progress progress = blend->run();

  const float* result = blend->port("output").data<float>();
  float error = 0;
  for (weft::Index pixel = 0; pixel < side * side; ++pixel) {
    error = std::fmax(error, std::fabs(result[pixel] - ramp(pixel)));
  }
  std::cout << "After " << progress.metric("iterations")
            << " iterations the ramp is back to within " << error << '\n';
  return error < 1e-4 ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
