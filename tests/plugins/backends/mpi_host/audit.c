/* Watches the backend through MPI's profiling interface. The standard wants every request completed
 * and every message received before MPI_Finalize, but no library says when they are not. */
#include <mpi.h>

#include "require.h"

const void* last_send_buffer;

static int pending_requests, open_communicators;

static int count_live(int count, const MPI_Request* requests) {
  int live = 0;
  for (int i = 0; i < count; ++i) live += requests[i] != MPI_REQUEST_NULL;
  return live;
}

/* Returns the status of a call that may complete some of the requests. */
#define COMPLETING(count, requests, call)          \
  pending_requests -= count_live(count, requests); \
  const int result = call;                         \
  pending_requests += count_live(count, requests); \
  return result

/* No count comes near the range of an int, however long the caller's message is. */
static void note_start(int count) {
  REQUIRE(count >= 0 && count <= 1 << 20);
  ++pending_requests;
}

int MPI_Isend(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm ranks,
              MPI_Request* request) {
  note_start(count);
  last_send_buffer = buffer;
  return PMPI_Isend(buffer, count, type, to, tag, ranks, request);
}

int MPI_Irecv(void* buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm ranks,
              MPI_Request* request) {
  note_start(count);
  return PMPI_Irecv(buffer, count, type, from, tag, ranks, request);
}

int MPI_Iallreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op op,
                   MPI_Comm ranks, MPI_Request* request) {
  note_start(count);
  return PMPI_Iallreduce(from, to, count, type, op, ranks, request);
}

int MPI_Ialltoall(const void* from, int sent, MPI_Datatype sent_type, void* to, int received,
                  MPI_Datatype received_type, MPI_Comm ranks, MPI_Request* request) {
  note_start(sent);
  return PMPI_Ialltoall(from, sent, sent_type, to, received, received_type, ranks, request);
}

int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  COMPLETING(1, request, PMPI_Wait(request, status));
}

int MPI_Test(MPI_Request* request, int* is_done, MPI_Status* status) {
  COMPLETING(1, request, PMPI_Test(request, is_done, status));
}

int MPI_Waitany(int count, MPI_Request requests[], int* which, MPI_Status* status) {
  COMPLETING(count, requests, PMPI_Waitany(count, requests, which, status));
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status statuses[]) {
  COMPLETING(count, requests, PMPI_Waitall(count, requests, statuses));
}

int MPI_Request_free(MPI_Request* request) { COMPLETING(1, request, PMPI_Request_free(request)); }

int MPI_Comm_dup(MPI_Comm ranks, MPI_Comm* copy) {
  ++open_communicators;
  return PMPI_Comm_dup(ranks, copy);
}

int MPI_Comm_split_type(MPI_Comm ranks, int type, int key, MPI_Info info, MPI_Comm* part) {
  ++open_communicators;
  return PMPI_Comm_split_type(ranks, type, key, info, part);
}

/* By the end of a barrier, each message that shared memory carried before it has arrived. */
int MPI_Comm_free(MPI_Comm* ranks) {
  PMPI_Barrier(*ranks);
  for (int probe = 0; probe < 100; ++probe) {
    int has_unreceived_message = 0;
    PMPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, *ranks, &has_unreceived_message, MPI_STATUS_IGNORE);
    REQUIRE(!has_unreceived_message);
  }
  --open_communicators;
  return PMPI_Comm_free(ranks);
}

int MPI_Finalize(void) {
  REQUIRE(PMPI_Finalize() == MPI_SUCCESS);
  REQUIRE(pending_requests == 0);
  REQUIRE(open_communicators == 0);
  printf("audited\n");
  return MPI_SUCCESS;
}
