#include "fpie_backends.hpp"

#include <algorithm>
#include <optional>

namespace weft::fpie {
namespace {

struct Candidates {
  std::string name;
  std::vector<std::string> backends;  // The closest match first.
  bool always_jacobi = false;
};

const std::vector<Candidates> all_backends{
    {"numpy", {"omp", "serial"}, true},
    {"numba", {"omp", "serial"}, true},
    {"taichi-cpu", {"omp", "serial"}},
    {"taichi-gpu", {"cuda", "hip", "omp", "serial"}},
    {"gcc", {"serial"}},
    {"openmp", {"omp"}},
    {"mpi", {"mpi"}},
    {"cuda", {"cuda", "hip"}},
};

std::optional<StandIn> stand_in_for(const Registry& registry, const Candidates& candidates) {
  for (const std::string& name : candidates.backends) {
    const Backend* backend = registry.find(name);
    if (backend != nullptr && backend->probe().usable) {
      return StandIn{candidates.name, name, candidates.always_jacobi};
    }
  }
  return std::nullopt;
}

/// Acquires the first free device, which is the one that the job then gets.
bool has_free_device(const Backend& backend) {
  const auto devices = static_cast<int>(backend.probe().devices.size());
  for (int device = 0; device < std::max(devices, 1); ++device) {
    if (backend.acquire(device).empty()) return true;
  }
  return false;
}

}  // namespace

bool is_mpi(const std::string& backend) { return backend == "mpi" || backend.starts_with("mpi+"); }

std::vector<StandIn> stand_ins(const Registry& registry) {
  std::vector<StandIn> usable;
  for (const Candidates& candidates : all_backends) {
    if (const auto found = stand_in_for(registry, candidates)) usable.push_back(*found);
  }
  return usable;
}

StandIn choose_stand_in(const Registry& registry, const std::string& name) {
  if (is_mpi(name)) return {"mpi", name};
  const std::vector<std::string> wanted =
      name.empty() ? std::vector<std::string>{"cuda", "openmp", "gcc"} : std::vector{name};
  for (const std::string& candidate : wanted) {
    const auto candidates = std::ranges::find(all_backends, candidate, &Candidates::name);
    if (candidates == all_backends.end()) continue;
    const auto found = stand_in_for(registry, *candidates);
    if (found && (!name.empty() || has_free_device(*registry.find(found->backend)))) return *found;
    if (!name.empty() && registry.find(candidates->backends.front()) != nullptr) {
      (void)registry.choose("poisson", candidates->backends.front());  // Throws the reason.
    }
  }
  std::vector<std::string> names;
  for (const StandIn& usable : stand_ins(registry)) names.push_back(usable.name);
  if (names.empty()) throw Error("no backend can run here; see `weft doctor`");
  throw InputError(concat("the backend ", excerpt(name), " is not available here; choose from ",
                          join(names), ", or see `weft doctor`"));
}

}  // namespace weft::fpie
