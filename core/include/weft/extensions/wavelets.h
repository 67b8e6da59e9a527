/* From an instance of a wavelet transform that works in host memory: its filters and its kernels,
 * for a caller that owns all the arrays.
 *
 * A run through the ports takes microseconds before it filters anything. A call of transform() on
 * one axis and one level takes a fraction of one. It uses no other rank, and lets NaNs spread. */
#ifndef WEFT_EXTENSIONS_WAVELETS_H
#define WEFT_EXTENSIONS_WAVELETS_H

/* NOLINTBEGIN(modernize-*, performance-enum-size): this header is C. */
#include <weft/abi.h>

#define WEFT_EXTENSION_WAVELETS "weft.wavelets/1"

enum { WEFT_WAVELET_MAX_TAPS = 1024, WEFT_WAVELET_MAX_AXES = 3 };
enum { WEFT_WAVELET_PERIODIZATION = 8 }; /* the one mode whose bands do not grow with the filter */

typedef struct weft_wavelet_transform {
  const double* filters; /* dec_lo, dec_hi, rec_lo and rec_hi, one after the other */
  int32_t taps;          /* of each filter; an even number */
  int32_t mode;          /* the position among the choices of the operation's option `mode` */
  int32_t levels;
  int32_t axis_count;
  int32_t axes[WEFT_WAVELET_MAX_AXES]; /* in ascending order */
  int32_t is_inverse;                  /* whether it reads the bands and writes the signal */

  /* All arrays are dense. The bands are all float32 or all float64. So is the signal of an inverse;
   * that of a forward transform may hold any type. */
  weft_tensor signal;
  /* The approximation, and then the details from the coarsest level to the finest. Within a level
   * they count up in binary, with a 1 for each high-pass axis, and the first axis highest. */
  const weft_tensor* bands;
  int64_t band_count;
} weft_wavelet_transform;

typedef struct weft_wavelets {
  void* self;
  /* The name of each published wavelet by its number, and NULL after the last. */
  const char* (*name)(int32_t number);
  /* Writes the four filters of that wavelet. `filters` has room for four of the longest. */
  weft_status (*filters)(const char* name, double* filters, int32_t* taps, weft_error* error);
  /* Refuses bands whose shapes are not those of the signal's transform. */
  weft_status (*transform)(void* self, const weft_wavelet_transform* transform, weft_error* error);
  /* Writes the real and the imaginary part of psi at each of `count` points. The name is one that
   * `cwt` takes, and its numbers are rounded to float32, as by PyWavelets. */
  weft_status (*sample_continuous)(const char* name, const double* points, int64_t count,
                                   double* psi, weft_error* error);
} weft_wavelets;
/* NOLINTEND(modernize-*, performance-enum-size) */

#endif
