/* From the resources of a backend of a GPU family: what a host does to an array of floats before it
 * passes it on as a picture. With this, the array need not leave the device.
 *
 * `floats` is a dense tensor of float32 or float64 on the device. Each call comes after the work in
 * the resources' queue, counts in its costs, and returns when the device is done. */
#ifndef WEFT_EXTENSIONS_SAMPLES_H
#define WEFT_EXTENSIONS_SAMPLES_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <weft/abi.h>

#define WEFT_EXTENSION_SAMPLES "weft.samples/1"

/* The levels that clipping has cut off rounded samples. One sample counts for at most 2^20 levels,
 * and a NaN counts for exactly that. */
typedef struct weft_clipping {
  int64_t worst, total;
} weft_clipping;

typedef struct weft_samples {
  void* self;
  /* The least and the greatest of the finite elements; 0 and 0 if there are none. */
  weft_status (*extremes)(void* self, const weft_tensor* floats, double* least, double* greatest,
                          weft_error* error);
  /* Multiplies each element by `gain` in float64, rounds it to the nearest integer or a half to the
   * even one, and clips it to an unsigned type of 8 or 16 `bits`. `pixels` gets new device memory
   * with the results. The caller gives that to release() before the resources are closed. */
  weft_status (*quantize)(void* self, const weft_tensor* floats, double gain, int32_t bits,
                          void** pixels, weft_clipping* clipping, weft_error* error);
  void (*release)(void* self, void* pixels);
} weft_samples;
/* NOLINTEND(modernize-*) */

#endif
