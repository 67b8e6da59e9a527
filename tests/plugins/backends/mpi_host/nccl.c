/* A stand-in for the parts of NCCL and of the CUDA driver that the backend calls. It holds each
 * call to the rules in nccl.h and cuda.h, and adds in host memory through MPI. */
#include <cuda.h>
#include <mpi.h>
#include <nccl.h>
#include <string.h>

#include "require.h"

#undef cuDeviceGetUuid

struct CUctx_st {
  int gpu;
};

struct ncclComm {
  CUcontext context;
  int is_open;
};

static struct CUctx_st context;
static _Thread_local CUcontext current;
static struct ncclComm communicator;
static const float *memory_begin, *memory_end;
static const char made_id[] = "an id that ncclGetUniqueId made";

/* For the test: makes this memory a GPU's. Every rank numbers its GPU 0. */
void place_on_gpu(const float* memory, size_t count, int gpu) {
  memory_begin = memory;
  memory_end = memory + count;
  context.gpu = gpu;
}

/* For the test: the stream of the last sum. */
cudaStream_t last_stream;

static int is_on_gpu(const void* start, size_t count) {
  return (const float*)start >= memory_begin && (const float*)start + count <= memory_end;
}

CUresult cuPointerGetAttribute(void* data, CUpointer_attribute attribute, CUdeviceptr pointer) {
  REQUIRE(attribute == CU_POINTER_ATTRIBUTE_CONTEXT);
  if (pointer < (CUdeviceptr)memory_begin || pointer >= (CUdeviceptr)memory_end)
    return CUDA_ERROR_INVALID_VALUE;
  *(CUcontext*)data = &context;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext chosen) {
  current = chosen;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice* device) {
  *device = 0;
  return current != NULL ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  *uuid = (CUuuid){{'G', (char)context.gpu}};
  return device == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  snprintf(id->internal, sizeof id->internal, "%s on rank %d", made_id, rank);
  return ncclSuccess;
}

/* All ranks call it with one id, each with its own rank, and its own GPU as the current one. */
ncclResult_t ncclCommInitRank(ncclComm_t* joined, int ranks, ncclUniqueId id, int rank) {
  enum { most_ranks = 8 };
  struct Member {
    int rank, gpu;
    ncclUniqueId id;
  } own = {rank, context.gpu, id}, all[most_ranks];
  int size = 0;
  PMPI_Comm_size(MPI_COMM_WORLD, &size);
  REQUIRE(ranks == size && size <= most_ranks && rank >= 0 && rank < ranks);
  REQUIRE(current == &context && !communicator.is_open);
  REQUIRE(strncmp(id.internal, made_id, strlen(made_id)) == 0);
  PMPI_Allgather(&own, sizeof own, MPI_BYTE, all, sizeof own, MPI_BYTE, MPI_COMM_WORLD);
  for (int a = 0; a < ranks; ++a) {
    REQUIRE(memcmp(&all[a].id, &id, sizeof id) == 0);
    for (int b = 0; b < a; ++b) REQUIRE(all[a].rank != all[b].rank && all[a].gpu != all[b].gpu);
  }
  communicator = (struct ncclComm){current, 1};
  *joined = &communicator;
  return ncclSuccess;
}

ncclResult_t ncclAllReduce(const void* from, void* to, size_t count, ncclDataType_t type,
                           ncclRedOp_t op, ncclComm_t ranks, cudaStream_t stream) {
  REQUIRE(ranks == &communicator && ranks->is_open && ranks->context == current);
  REQUIRE(type == ncclFloat32 && op == ncclSum && is_on_gpu(from, count) && is_on_gpu(to, count));
  last_stream = stream;
  PMPI_Allreduce(from == to ? MPI_IN_PLACE : from, to, (int)count, MPI_FLOAT, MPI_SUM,
                 MPI_COMM_WORLD);
  return ncclSuccess;
}

static ncclResult_t end(ncclComm_t ranks, const char* how) {
  REQUIRE(ranks == &communicator && ranks->is_open);
  ranks->is_open = 0;
  puts(how);
  return ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t ranks) { return end(ranks, "destroyed"); }
ncclResult_t ncclCommAbort(ncclComm_t ranks) { return end(ranks, "aborted"); }
