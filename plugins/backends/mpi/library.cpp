#include "library.hpp"

#include <dlfcn.h>
#include <unistd.h>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "status.hpp"

namespace weft::mpi {
namespace {

int thread_level = MPI_THREAD_SINGLE;

/// `question` is one of MPI's functions that set a flag.
bool ask(int (*question)(int*)) {
  int answer = 0;
  return question(&answer) == MPI_SUCCESS && answer != 0;
}

/// Each launcher tells MPI of the job through the environment.
bool has_launcher() {
  for (char** variable = environ; *variable != nullptr; ++variable) {
    for (const char* prefix :
         {"OMPI_COMM_WORLD_", "PMI", "SLURM_STEP", "MPIRUN_", "ALPS_", "PALS_"}) {
      if (std::string_view(*variable).starts_with(prefix)) return true;
    }
  }
  return false;
}

/// Teams, batches and file writers have threads, though none of them calls MPI. The standard wants
/// MPI_THREAD_FUNNELED for that. It is only a warning, since plain MPI_Init grants less and works.
void check_thread_level() {
  check(MPI_Query_thread(&thread_level));
  int rank = 0;
  check(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
  if (thread_level >= MPI_THREAD_FUNNELED || rank != 0) return;
  std::fputs(
      "weft: warning: MPI has granted only MPI_THREAD_SINGLE, but Weft runs threads; start it with "
      "MPI_Init_thread and MPI_THREAD_FUNNELED or more\n",
      stderr);
}

/// These queries are no part of the standard. They are looked up at run time, since a cluster may
/// supply another build of the library than the one that Weft was linked to.
bool supports(const char* query) {
  auto* function = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, query));
  return function != nullptr && std::getenv("WEFT_NO_GPU_AWARE_MPI") == nullptr && function() == 1;
}

}  // namespace

std::string library_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  check(MPI_Get_library_version(text.data(), &length));
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

bool is_part_of_job() { return ask(MPI_Initialized) || has_launcher(); }

void start_library() {
  if (!ask(MPI_Initialized)) {
    check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &thread_level));
    std::atexit([] {
      if (!ask(MPI_Finalized)) MPI_Finalize();
    });
  }
  if (!ask(MPI_Finalized)) check_thread_level();
  if (const char* reason = reason_not_to_call()) throw Error(reason);
}

// MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF (MPI 3.1, section 8.7.1).
void before_finalize(std::function<void()> action) {
  static std::function<void()>& kept = *new std::function<void()>;  // It is called during exit.
  kept = std::move(action);
  const auto on_delete = [](MPI_Comm, int, void*, void*) {
    weft_error ignored;
    return abi::guard(&ignored, kept) == WEFT_OK ? MPI_SUCCESS : MPI_ERR_OTHER;
  };
  int key = MPI_KEYVAL_INVALID;
  check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, nullptr));
  check(MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr));
  check(MPI_Comm_free_keyval(&key));
}

const char* reason_not_to_call() {
  if (ask(MPI_Finalized)) return "MPI has ended; call MPI_Finalize only after the last use of Weft";
  if (thread_level < MPI_THREAD_SERIALIZED && !ask(MPI_Is_thread_main)) {
    return "MPI allows calls only from the thread that started it; run Weft on that thread, or "
           "start MPI with MPI_THREAD_SERIALIZED";
  }
  return nullptr;
}

bool is_aware_of(weft_device device) {
  if (device.type == WEFT_DEVICE_CUDA) {
    static const bool cuda = supports("MPIX_Query_cuda_support");
    return cuda;
  }
  if (device.type == WEFT_DEVICE_ROCM) {  // The first name is Open MPI's, and the second MPICH's.
    static const bool rocm =
        supports("MPIX_Query_rocm_support") || supports("MPIX_Query_hip_support");
    return rocm;
  }
  return device.type == WEFT_DEVICE_CPU;
}

}  // namespace weft::mpi
