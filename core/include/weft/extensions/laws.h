/* What an operation tells `weft check` about the laws that it is held to. */
#ifndef WEFT_EXTENSIONS_LAWS_H
#define WEFT_EXTENSIONS_LAWS_H

/* NOLINTBEGIN(modernize-*, performance-enum-size): this header is C. */
#include <weft/abi.h>

/* Under the first six, the results are the same to the last bit. */
enum {
  WEFT_LAW_THREADS = 1,  /* on any number of threads */
  WEFT_LAW_RANKS = 2,    /* on any number of ranks */
  WEFT_LAW_BACKENDS = 3, /* on each backend that the plugin runs on */
  WEFT_LAW_RESUME = 4,   /* after a stop and a resume */
  WEFT_LAW_REPEAT = 5,   /* on a second run */
  WEFT_LAW_STRIDES = 6,  /* with strided inputs */
  WEFT_LAW_FINITE = 7,   /* Finite inputs give outputs with no NaN and no infinity. */
  WEFT_LAW_SEED = 8      /* Another seed gives an environment other episodes. */
};

typedef struct weft_allowance {
  int32_t law;      /* WEFT_LAW_*; a reader ignores a law that it does not know */
  double tolerance; /* how far results may differ, as a share of an array's largest magnitude */
  const char* exemption; /* why the law does not apply; NULL or empty if it does */
} weft_allowance;

/* From an operation. Without it, every law applies, with no tolerance. */
#define WEFT_EXTENSION_LAWS "weft.laws/1"
typedef struct weft_laws {
  const weft_allowance* const* allowances;
  /* The metrics that are not compared. Nor are `memory`, and those whose names end in `seconds` or
   * `per_second`. */
  const char* const* varying_metrics;
} weft_laws;
/* NOLINTEND(modernize-*, performance-enum-size) */

#endif
