// The one file that sees NCCL and the CUDA driver. It has not run on several GPUs.
#include "nccl.hpp"

#ifdef WEFT_NCCL

#include <weft/sdk/library.hpp>
#include <weft/sdk/ranks/collectives.hpp>

#include <cuda.h>
#include <nccl.h>
#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <map>
#include <vector>

namespace weft::mpi {
namespace {

/// A GPU's UUID, or zeros for none. Its number would not do, since ranks may each see one GPU.
using Uuid = std::array<char, sizeof(CUuuid)>;

const Library& cuda_driver() {
  static const Library library({"libcuda.so.1"});
  return library;
}

const Library& nccl_library() {
  static const Library library({concat("libnccl.so.", NCCL_MAJOR)});
  return library;
}

void require(ncclResult_t status) {
  if (status == ncclSuccess) return;
  throw Error(concat("NCCL failed: ", WEFT_FUNCTION(nccl_library(), ncclGetErrorString)(status),
                     "; NCCL_DEBUG=WARN says more, and WEFT_NO_NCCL=1 does without it"));
}

void require(CUresult status) {
  if (status == CUDA_SUCCESS) return;
  throw Error(concat("the CUDA driver failed with status ", status,
                     " before a call of NCCL; WEFT_NO_NCCL=1 does without it"));
}

/// The GPU that holds the memory. Its context becomes this thread's, as NCCL requires.
Uuid enter_gpu_of(const float* memory) {
  static const auto attribute_of = WEFT_FUNCTION(cuda_driver(), cuPointerGetAttribute);
  static const auto set_context = WEFT_FUNCTION(cuda_driver(), cuCtxSetCurrent);
  static const auto get_device = WEFT_FUNCTION(cuda_driver(), cuCtxGetDevice);
  // The header gives this name to a second version. The first one gives all parts of a partitioned
  // GPU one UUID, and NCCL cannot join such parts.
  static const auto uuid_of =
      cuda_driver().function<CUresult(CUuuid*, CUdevice)>("cuDeviceGetUuid");

  CUcontext context = nullptr;
  const CUresult status = attribute_of(static_cast<void*>(&context), CU_POINTER_ATTRIBUTE_CONTEXT,
                                       reinterpret_cast<CUdeviceptr>(memory));
  if (status != CUDA_SUCCESS || context == nullptr) return {};
  CUdevice device = 0;
  CUuuid uuid{};
  require(set_context(context));
  require(get_device(&device));
  require(uuid_of(&uuid, device));
  return std::bit_cast<Uuid>(uuid);
}

bool are_distinct_gpus(std::vector<Uuid> gpus) {
  std::ranges::sort(gpus);
  return gpus.front() != Uuid{} && std::ranges::adjacent_find(gpus) == gpus.end();
}

ncclComm_t join_ranks(Communicator& ranks) {
  ncclUniqueId id{};
  if (ranks.rank() == 0) require(WEFT_FUNCTION(nccl_library(), ncclGetUniqueId)(&id));
  // Not a broadcast, since NCCL must not be left to wait for a rank that has failed.
  id = all_gather(ranks, id)[0];
  ncclComm_t joined = nullptr;
  require(
      WEFT_FUNCTION(nccl_library(), ncclCommInitRank)(&joined, ranks.ranks(), id, ranks.rank()));
  return joined;
}

}  // namespace

/// A communicator of NCCL for each way in which the ranks have been spread over GPUs.
struct Nccl::Session {
  std::map<std::vector<Uuid>, ncclComm_t> communicators;

  /// Exit handlers run in reverse, so this one runs while the CUDA runtimes still work.
  static void end_at_exit(const Nccl& owner) {
    static const Nccl& nccl = owner;
    static const auto destroy = WEFT_FUNCTION(nccl_library(), ncclCommDestroy);
    static const auto abort = WEFT_FUNCTION(nccl_library(), ncclCommAbort);
    std::atexit([] {
      for (const auto& [gpus, communicator] : nccl.session_->communicators)
        (nccl.has_failed_ ? abort : destroy)(communicator);
    });
  }
};

bool Nccl::try_all_reduce(Communicator& ranks, std::span<float> values, weft_device device,
                          void* stream) {
  if (!may_be_usable_)
    may_be_usable_ = !on_any_rank(ranks, std::getenv("WEFT_NO_NCCL") != nullptr || !cuda_driver());
  if (!*may_be_usable_) return false;

  // This also shows that no rank has failed. NCCL would wait for one for ever, and hear no notice.
  const std::vector<Uuid> gpus =
      all_gather(ranks, device.type == WEFT_DEVICE_CUDA ? enter_gpu_of(values.data()) : Uuid{});
  if (!are_distinct_gpus(gpus)) return false;

  if (session_ == nullptr) {
    may_be_usable_ = !on_any_rank(ranks, !nccl_library());
    if (!*may_be_usable_) return false;
    session_ = new Session;
  }
  auto& communicators = session_->communicators;
  if (!communicators.contains(gpus)) {
    communicators.emplace(gpus, join_ranks(ranks));
    if (communicators.size() == 1) Session::end_at_exit(*this);
  }
  static const auto sum = WEFT_FUNCTION(nccl_library(), ncclAllReduce);
  require(sum(values.data(), values.data(), values.size(), ncclFloat32, ncclSum,
              communicators.at(gpus), static_cast<cudaStream_t>(stream)));
  return true;
}

}  // namespace weft::mpi

#else

bool weft::mpi::Nccl::try_all_reduce(Communicator& /*ranks*/, std::span<float> /*values*/,
                                     weft_device /*device*/, void* /*stream*/) {
  return false;
}

#endif
