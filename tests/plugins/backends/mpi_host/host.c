/* weft-mpi-host PLUGIN START SCENARIO
 *
 * START says how this program starts MPI: `single`, `funneled`, or `weft` to leave that to the
 * plugin. A check that fails ends it with status 3. */
#include <weft/extensions/communicator.h>

#include <dlfcn.h>
#include <math.h>
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "require.h"

extern const void* last_send_buffer;

enum { long_message = 9500000 }; /* More pieces than are sent at once. */

static const weft_device cpu = {WEFT_DEVICE_CPU, 0}, cuda = {WEFT_DEVICE_CUDA, 0};
static const weft_communicator* world;
static const weft_exchange* exchanges;
static const weft_all_reduce* sums;
static void* self;
static int rank, ranks, next, previous;
static weft_error error;

/* This program stands in for an MPI that takes CUDA's memory and not ROCm's. */
int MPIX_Query_cuda_support(void) { return 1; }
int MPIX_Query_rocm_support(void) { return 0; }
int MPIX_Query_hip_support(void) { return 0; }

/* Pages that cost nothing until they are touched, and that fault once they are unmapped. */
static void* map(int64_t bytes) {
  void* memory =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(memory != MAP_FAILED);
  return memory;
}

static void fill(char* bytes, int64_t count, int owner) {
  for (int64_t i = 0; i < count; i += 61) bytes[i] = (char)(1 + (i + owner) % 101);
}

static void require_filled(const char* bytes, int64_t count, int owner) {
  for (int64_t i = 0; i < count; i += 61) REQUIRE(bytes[i] == 1 + (i + owner) % 101);
}

/* The parts lie across the 4 GB mark. Rank 1 has none, and rank 0 a long one. */
static void gather(void) {
  int64_t starts[9] = {(INT64_C(1) << 32) - 1000};
  for (int r = 0; r < ranks; ++r)
    starts[r + 1] = starts[r] + (r == 0 ? long_message : (r - 1) * 777);
  char* whole = map(starts[ranks]);
  fill(whole + starts[rank], starts[rank + 1] - starts[rank], rank);
  REQUIRE(world->all_gather(self, whole, starts, &error) == WEFT_OK);
  for (int r = 0; r < ranks; ++r) require_filled(whole + starts[r], starts[r + 1] - starts[r], r);
}

static float addend(int owner, int i) { return 1.0F / (float)(3 + owner * 7 + i % 1000); }

static void require_sums(const float* values, int count) {
  float* first = map(count * (int64_t)sizeof *first);
  if (rank == 0) memcpy(first, values, count * sizeof *first);
  MPI_Bcast(first, count, MPI_FLOAT, 0, MPI_COMM_WORLD);
  for (int i = 0; i < count; ++i) {
    double exact = 0;
    for (int r = 0; r < ranks; ++r) exact += addend(r, i);
    REQUIRE(values[i] == first[i] && fabs(values[i] - exact) < 1e-6 * exact);
  }
}

static float* addends(int count) {
  float* values = map(count * (int64_t)sizeof *values);
  for (int i = 0; i < count; ++i) values[i] = addend(rank, i);
  return values;
}

static void exchange_both_ways(weft_device device) {
  char* sent = map(long_message);
  char* from_previous = map(long_message);
  char from_next[100];
  fill(sent, long_message, rank);
  REQUIRE(exchanges->start(self, sent, 100, previous, from_next, 100, next, device, &error) == 0);
  REQUIRE((last_send_buffer == sent) == (device.type != WEFT_DEVICE_CPU));
  REQUIRE(exchanges->start(self, sent, long_message, next, from_previous, long_message, previous,
                           device, &error) == WEFT_OK);
  REQUIRE(exchanges->finish(self, &error) == WEFT_OK);
  require_filled(from_next, 100, next);
  require_filled(from_previous, long_message, previous);
}

/* Rank 0 reaches the barrier only if start() returns before any other rank has called it. */
static void start_without_waiting(void) {
  int got = -1;
  if (rank != 0) MPI_Barrier(MPI_COMM_WORLD);
  REQUIRE(exchanges->start(self, &rank, sizeof rank, next, &got, sizeof got, previous, cpu,
                           &error) == WEFT_OK);
  if (rank == 0) MPI_Barrier(MPI_COMM_WORLD);
  REQUIRE(exchanges->finish(self, &error) == WEFT_OK && got == previous);
}

static void healthy(void) {
  enum { count = 300000 };
  gather();
  float* values = addends(count);
  REQUIRE(sums->on_host(self, values, count, &error) == WEFT_OK);
  require_sums(values, count);
  REQUIRE(exchanges->takes_memory_of(self, cuda));
  REQUIRE(!exchanges->takes_memory_of(self, (weft_device){WEFT_DEVICE_ROCM, 0}));
  exchange_both_ways(cpu);
  exchange_both_ways(cuda);
  start_without_waiting();
  for (int i = 0; i < 3 && rank == 0; ++i) REQUIRE(world->arrive(self, &error) == WEFT_OK);
}

static void require_rank_1_failed(weft_status status) {
  REQUIRE(status == WEFT_BAD_INPUT && strcmp(error.message, "rank 1: no") == 0);
  world->fail(self, status, error.message);
}

/* Rank 1 fails after it has started as many exchanges as `started` says. The others have two under
 * way. Then each unmaps its memory, and the program goes on with MPI. */
static void fail_in_exchange(int started) {
  char* memory = map(INT64_C(3) * long_message);
  for (int64_t i = 1; i <= (rank == 1 ? started : 2); ++i) {
    REQUIRE(exchanges->start(self, memory, long_message, next, memory + i * long_message,
                             long_message, previous, cpu, &error) == WEFT_OK);
  }
  if (rank == 1) {
    exchanges->cancel(self);
    world->fail(self, WEFT_BAD_INPUT, "no");
  } else {
    require_rank_1_failed(exchanges->finish(self, &error));
  }
  munmap(memory, INT64_C(3) * long_message);
  REQUIRE(world->arrive(self, &error) == WEFT_FAILED);
  MPI_Barrier(MPI_COMM_WORLD);
}

static void fail_before_exchange(void) { fail_in_exchange(0); }
static void fail_during_exchange(void) { fail_in_exchange(1); }

static void fail_in_sum(void) {
  enum { count = 50000 };
  float* values = addends(count);
  REQUIRE(sums->on_host(self, values, 10, &error) == WEFT_OK);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) {
    world->fail(self, WEFT_BAD_INPUT, "no");
  } else {
    require_rank_1_failed(sums->on_host(self, values, count, &error));
  }
  munmap(values, count * sizeof *values);
}

static void fail_everywhere(void) { world->fail(self, WEFT_FAILED, "no"); }

static void* arrive(void* status) {
  *(weft_status*)status = world->arrive(self, &error);
  return NULL;
}

/* Prints what a call from another thread gives. */
static void other_thread(void) {
  pthread_t thread;
  weft_status status = WEFT_OK;
  REQUIRE(pthread_create(&thread, NULL, arrive, &status) == 0 && pthread_join(thread, NULL) == 0);
  puts(status == WEFT_OK ? "allowed" : error.message);
  REQUIRE(world->arrive(self, &error) == WEFT_OK);
}

/* Whether NCCL took values that lie on that GPU; or with -1, in host memory. */
static int32_t sum_on(int gpu) {
  enum { count = 1000 };
  void* stand_in = dlopen("libnccl.so.2", RTLD_NOW);
  void (*place_on_gpu)(const float*, size_t, int) = NULL;
  *(void**)&place_on_gpu = dlsym(stand_in, "place_on_gpu");
  REQUIRE(place_on_gpu != NULL);
  float* values = addends(count);
  if (gpu >= 0) place_on_gpu(values, count, gpu);
  int32_t queued = -1;
  int stream = 0;
  REQUIRE(sums->on_device(self, values, count, gpu >= 0 ? cuda : cpu, &stream, &queued, &error) ==
          0);
  REQUIRE(queued ? *(void**)dlsym(stand_in, "last_stream") == &stream
                 : values[0] == addend(rank, 0));
  if (queued) require_sums(values, count);
  return queued;
}

static void nccl(void) {
  REQUIRE(sum_on(rank / 2) == 0);
  REQUIRE(sum_on(rank == 1 ? -1 : rank) == 0);
  for (int i = 0; i < 2; ++i) REQUIRE(sum_on(rank) == (getenv("WEFT_NO_NCCL") == NULL));
}

static void fail_before_nccl(void) {
  REQUIRE(sum_on(rank) == 1);
  float value = 0;
  int32_t queued = 0;
  if (rank == 1) {
    world->fail(self, WEFT_BAD_INPUT, "no");
  } else {
    require_rank_1_failed(sums->on_device(self, &value, 1, cuda, &value, &queued, &error));
  }
}

static void join(const char* library) {
  const weft_plugin* (*entry)(weft_error*) = NULL;
  *(void**)&entry = dlsym(dlopen(library, RTLD_NOW), "weft_plugin_entry");
  REQUIRE(entry != NULL);
  const weft_plugin* plugin = entry(&error);
  REQUIRE(plugin->connect(plugin, &world, &error) == WEFT_OK);
  self = world->self;
  exchanges = world->extension(self, WEFT_EXTENSION_EXCHANGE);
  sums = world->extension(self, WEFT_EXTENSION_ALL_REDUCE);
  REQUIRE(exchanges != NULL && sums != NULL && world->extension(self, "other") == NULL);
  rank = world->rank;
  ranks = world->ranks;
  next = (rank + 1) % ranks;
  previous = (rank + ranks - 1) % ranks;
}

int main(int argc, char** argv) {
#define SCENARIO(name) {#name, name}
  const struct {
    const char* name;
    void (*run)(void);
  } scenarios[] = {SCENARIO(healthy),      SCENARIO(fail_before_exchange),
                   SCENARIO(fail_in_sum),  SCENARIO(fail_during_exchange),
                   SCENARIO(other_thread), SCENARIO(fail_everywhere),
                   SCENARIO(nccl),         SCENARIO(fail_before_nccl)};
  REQUIRE(argc == 4);
  const int starts_mpi = strcmp(argv[2], "weft") != 0;
  int level = strcmp(argv[2], "single") == 0 ? MPI_THREAD_SINGLE : MPI_THREAD_FUNNELED;
  if (starts_mpi) MPI_Init_thread(NULL, NULL, level, &level);
  join(argv[1]);
  size_t chosen = 0;
  while (strcmp(scenarios[chosen].name, argv[3]) != 0)
    REQUIRE(++chosen < sizeof scenarios / sizeof *scenarios);
  scenarios[chosen].run();
  if (!starts_mpi) return 0;
  MPI_Finalize();
  REQUIRE(world->arrive(self, &error) == WEFT_FAILED && strstr(error.message, "MPI has ended"));
  world->fail(self, WEFT_FAILED, "too late");
  return 0;
}
