#include <executors/cpu/simd.hpp>

#include <weft/error.hpp>

#include <array>
#include <cstdlib>
#include <fstream>
#include <vector>

namespace weft {
namespace {

/// The best comes last.
std::vector<Simd> supported() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw")) {
    return {Simd::baseline, Simd::avx2, Simd::avx512};
  }
  if (__builtin_cpu_supports("avx2")) return {Simd::baseline, Simd::avx2};
#endif
  return {Simd::baseline};
}

}  // namespace

Simd choose_simd() {
  const char* wanted = std::getenv("WEFT_SIMD");
  if (wanted == nullptr || *wanted == '\0') return supported().back();
  std::vector<std::string> names;
  for (const Simd simd : supported()) {
    if (names.emplace_back(to_string(simd)) == wanted) return simd;
  }
  throw Error(concat("WEFT_SIMD is '", wanted, "', but this processor offers ", join(names)));
}

std::string to_string(Simd simd) {
  return std::array{"baseline", "avx2", "avx512"}.at(static_cast<std::size_t>(simd));
}

std::string processor_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

}  // namespace weft
