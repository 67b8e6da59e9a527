// A program that reads two photos, blends a part of one into the other, and writes the result:
//
//   blend SOURCE TARGET OUTPUT [MASK [FROM_X,Y AT_X,Y]]
#include <weft/io/files.hpp>
#include <weft/registry.hpp>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 4 && argc != 5 && argc != 7) {
    std::cerr << "Usage: blend SOURCE TARGET OUTPUT [MASK [FROM_X,Y AT_X,Y]]\n";
    return 2;
  }
  weft::Options options;
  if (argc == 7) options = {{"from", argv[5]}, {"at", argv[6]}};
  std::map<std::string, std::filesystem::path> inputs{{"source", argv[1]}, {"target", argv[2]}};
  if (argc > 4) inputs["mask"] = argv[4];

  const weft::Registry registry;
  const auto poisson = registry.create<weft::Solver>("poisson", options);
  weft::io::PortFiles files(*poisson, registry.describe("poisson"));
  files.read(inputs);
  files.prepare("output", argv[3]);
  const weft::Progress progress = poisson->run();
  files.write("output", argv[3]);

  std::cout << "Blended " << progress.metric("unknowns") << " pixels into " << argv[3] << '\n';
  return 0;
} catch (const std::exception& failure) {
  std::cerr << "blend: " << failure.what() << '\n';
  return 1;
}
