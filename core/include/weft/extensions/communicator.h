/* The extensions of a communicator. The conventions of <weft/abi.h> hold here too. Each function
 * takes the communicator's `self`. All ranks of a job offer the same extensions. */
#ifndef WEFT_EXTENSIONS_COMMUNICATOR_H
#define WEFT_EXTENSIONS_COMMUNICATOR_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <weft/abi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Exchanges that go on while the caller works, in host or device memory. Between a start() and
 * finish(), the caller may call start() again, and nothing else of the communicator. */
#define WEFT_EXTENSION_EXCHANGE "weft.exchange/1"
typedef struct weft_exchange {
  /* Whether start() takes memory of that device. It always takes the host's. Ranks may differ. */
  int32_t (*takes_memory_of)(void* self, weft_device device);
  /* As weft_communicator::exchange, whose calls it matches, but it may return at once. The caller
   * leaves `send` unchanged and `receive` untouched until finish(). Both lie on `device`, and all
   * queued work that uses them has ended. */
  weft_status (*start)(void* self, const void* send, int64_t send_bytes, int32_t to, void* receive,
                       int64_t receive_bytes, int32_t from, weft_device device, weft_error* error);
  /* Waits for every exchange that has started. */
  weft_status (*finish)(void* self, weft_error* error);
  /* In the place of finish(), on a rank that is about to fail. The caller may then free its memory,
   * as it may after any call that has failed. Only weft_communicator::fail works afterwards. */
  void (*cancel)(void* self);
} weft_exchange;

/* Replaces each value by its sum over the ranks. Every rank gets the same bits. */
#define WEFT_EXTENSION_ALL_REDUCE "weft.all_reduce/1"
typedef struct weft_all_reduce {
  weft_status (*on_host)(void* self, float* values, int64_t count, weft_error* error);
  /* Queues the sums on `stream` and sets `queued` to 1, or does nothing and sets it to 0. Every
   * rank calls it, wherever its values lie, and all get the same `queued`. */
  weft_status (*on_device)(void* self, float* values, int64_t count, weft_device device,
                           void* stream, int32_t* queued, weft_error* error);
} weft_all_reduce;

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
