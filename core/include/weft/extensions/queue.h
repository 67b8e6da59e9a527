/* From the resources of a backend of a GPU family: the queue of work on the stream that it lends.
 *
 * Calls take effect in their order. Only download() and wait() always wait for the device. The
 * operations that share the resources share the queue, and so its counts. */
#ifndef WEFT_EXTENSIONS_QUEUE_H
#define WEFT_EXTENSIONS_QUEUE_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <weft/abi.h>

#define WEFT_EXTENSION_QUEUE "weft.queue/1"

/* What has been asked of the device since the resources were opened. */
typedef struct weft_device_costs {
  int64_t launches; /* a graph is one launch */
  int64_t kernels;  /* with those in graphs; a copy or a fill within the device is one */
  int64_t waits;    /* of the host for the device */
  int64_t bytes_to_device, bytes_to_host;
  /* The time from the first to the last kernel of each run of kernels, by the device's clock. Waits
   * and large uploads end a run. It covers the work before the last wait. */
  double device_seconds;
  double transfer_seconds; /* that the host has spent on transfers of 64 KiB and more */
} weft_device_costs;

typedef struct weft_transfer {
  void* to;
  const void* from;
  int64_t bytes;
} weft_transfer;

/* A stable sort of `count` pairs by their keys, which are below 2^key_bits. The sort overwrites the
 * two spare arrays, which are as long as the others. */
typedef struct weft_sort {
  uint32_t *keys, *spare_keys;
  uint32_t *values, *spare_values;
  int64_t count;
  int32_t key_bits;
} weft_sort;

typedef struct weft_queue {
  void* self;
  const weft_device_costs* costs;
  /* A number on the device that is 0 between kernels. A kernel may count its blocks in it. */
  uint32_t* block_counter;

  /* The host may change `from` as soon as the call returns. */
  weft_status (*upload)(void* self, void* to, const void* from, int64_t bytes, weft_error* error);
  /* Makes all the transfers to the host, with one wait unless they are very large. */
  weft_status (*download)(void* self, const weft_transfer* transfers, int64_t count,
                          weft_error* error);
  weft_status (*copy)(void* self, void* to, const void* from, int64_t bytes, weft_error* error);
  weft_status (*zero)(void* self, void* to, int64_t bytes, weft_error* error);
  weft_status (*wait)(void* self, weft_error* error);

  /* Must come before each launch of the caller's own on the stream, or each call to a library that
   * launches `kernels` there. */
  weft_status (*announce)(void* self, int32_t kernels, weft_error* error);
  /* Copies up to 32 KiB to the device for the next kernel, whose parameters cannot hold so much. */
  weft_status (*parameters)(void* self, const void* from, int64_t bytes, const void** on_device,
                            weft_error* error);

  /* The work between these two calls is launched as one graph, `times` times. Graphs with the same
   * `name`, which is any address, reuse what the driver has prepared. `launched` gets `times`, or 1
   * if the work had to be launched as it came: because it waited, or lay within another graph. */
  weft_status (*begin_graph)(void* self, const void* name, weft_error* error);
  weft_status (*end_graph)(void* self, int64_t times, int64_t* launched, weft_error* error);

  /* An event marks a place in the queue. elapsed() waits if the device may not have reached `to`.
   */
  weft_status (*record_event)(void* self, void** event, weft_error* error);
  weft_status (*elapsed)(void* self, void* from, void* to, double* seconds, weft_error* error);
  void (*release_event)(void* self, void* event);

  /* With a `scratch` of NULL, these two only set the bytes of device memory that they need there.
   */
  weft_status (*sort)(void* self, const weft_sort* sort, void* scratch, int64_t* scratch_bytes,
                      weft_error* error);
  weft_status (*exclusive_scan)(void* self, int64_t* values, int64_t count, void* scratch,
                                int64_t* scratch_bytes, weft_error* error);

  /* An operation says that it does without a vendor's library, and why. fallback() gives each
   * different text by its number, and NULL after the last. */
  weft_status (*note_fallback)(void* self, const char* text, weft_error* error);
  const char* (*fallback)(void* self, int32_t number);
} weft_queue;
/* NOLINTEND(modernize-*) */

#endif
