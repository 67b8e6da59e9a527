/* What a host asks before it chooses a backend and a device for a job. */
#ifndef WEFT_EXTENSIONS_PLACEMENT_H
#define WEFT_EXTENSIONS_PLACEMENT_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <weft/abi.h>

/* From an operation: the size of a job. */
#define WEFT_EXTENSION_ESTIMATE "weft.estimate/1"
typedef struct weft_estimate {
  /* Roughly how long one run takes on one core of a CPU. `options` is as for create(), and `ports`
   * as for start(), but the inputs have not been checked, any may be missing, and their elements
   * must not be read. If an earlier step has yet to make an input, the host gives an array of about
   * its size, which is the only one if the port takes named arrays. */
  weft_status (*core_seconds)(const weft_operation* operation, const weft_value* options,
                              const weft_data* ports, double* seconds, weft_error* error);
} weft_estimate;

/* From a backend's plugin: what a job pays for running there. `auto` passes over the backend if a
 * backend without this extension would have finished the job by then. The plugin's index keeps the
 * numbers, so they must not depend on the machine. */
#define WEFT_EXTENSION_OVERHEAD "weft.overhead/1"
typedef struct weft_overhead {
  double start_seconds;    /* once in a process */
  double seconds_per_byte; /* of the arrays that go to the device or come back */
} weft_overhead;

/* From a backend's plugin: whether a device that probe() has listed can be had now. Both functions
 * fail with the cause and the remedy. */
#define WEFT_EXTENSION_DEVICES "weft.devices/1"
typedef struct weft_devices {
  /* Makes the device ready for this process. The host calls it only for a device that it will use
   * if the call succeeds, and may call it again. */
  weft_status (*acquire)(const weft_plugin* plugin, int32_t device, weft_error* error);
  /* For `weft doctor`. It acquires the device only if nothing else shows whether that is free. */
  weft_status (*inspect)(const weft_plugin* plugin, int32_t device, weft_error* error);
} weft_devices;
/* From the host, in a dry run. The operation calls `plan` before it takes memory for its buffers,
 * with all that it will then hold. If the call fails, so does the run. */
#define WEFT_EXTENSION_MEMORY_PLAN "weft.memory_plan/1"

typedef struct weft_memory_plan {
  void* self;
  weft_status (*plan)(void* self, int64_t bytes, weft_error* error);
} weft_memory_plan;

/* NOLINTEND(modernize-*) */

#endif
