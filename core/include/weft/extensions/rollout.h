/* From an instance of an environment on a GPU: many steps under a small policy, in one kernel.
 *
 * A trainer that takes one step at a time launches a dozen kernels for each, and none of them has
 * enough work to be worth its launch. All arrays lie on the environment's device, and the work is
 * queued on the stream that the environment was lent. */
#ifndef WEFT_EXTENSIONS_ROLLOUT_H
#define WEFT_EXTENSIONS_ROLLOUT_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <weft/abi.h>

#define WEFT_EXTENSION_ROLLOUTS "weft.rollouts/1"

#define WEFT_MLP_MAX_LAYERS 4

typedef struct weft_dense_layer {
  int32_t inputs, outputs;
  /* Offsets in the parameters: of a row of weights for each output, and of the biases. */
  int32_t weights, biases;
} weft_dense_layer;

/* Dense layers, with tanh after all but the last. The input is (observation - mean) * scale. */
typedef struct weft_mlp {
  const float* parameters;
  const float *means, *scales;
  int32_t layer_count;
  weft_dense_layer layers[WEFT_MLP_MAX_LAYERS];
} weft_mlp;

/* An environment gets offset + scale * (what was drawn), clipped to `low` and `high`. */
typedef struct weft_action_range {
  float low, high, offset, scale;
} weft_action_range;

typedef struct weft_rollout {
  weft_mlp policy; /* It gives the logits of discrete actions, or the means of continuous ones. */
  const float* log_std; /* of each component of a continuous action; NULL for discrete actions */
  const weft_action_range* ranges; /* of each component of a continuous action */
  /* As in the SDK's ActionSampler: the last noise of each component, or NULL. */
  float* noise;
  float noise_correlation;
  /* Step t draws as the SDK's ActionSampler does, with the seed random_bits(seed, t) and the global
   * offset `first`. */
  uint64_t seed;
  int64_t first;
  int64_t steps;

  /* The results. Each has a row for each step, and in it an item for each environment. */
  float* observations;       /* from before the step */
  float* final_observations; /* written only where the step truncates an episode */
  float* actions;            /* a choice, or the components as they were drawn */
  float *log_probabilities, *rewards;
  uint8_t *terminated, *truncated;
} weft_rollout;

typedef struct weft_rollouts {
  void* self;
  /* Leaves the environments and their output ports as that many calls of step() would. Sets
   * `has_run` to 0, and does nothing, if it cannot take this policy or these environments. */
  weft_status (*run)(void* self, const weft_rollout* rollout, int32_t* has_run, weft_error* error);
} weft_rollouts;
/* NOLINTEND(modernize-*) */

#endif
