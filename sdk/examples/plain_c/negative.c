/* A plugin in C, against the ABI header alone:
 *
 *   weft negative -i in.png -o out.png --plugin libbackend_negative.so */
#include <stdio.h>
#include <stdlib.h>
#include <weft/abi.h>

enum { INPUT, OUTPUT }; /* The ports, in the order in which they are declared. */

typedef struct instance {
  int64_t white;
  weft_tensor input, output;
} instance;

static weft_status fail(weft_error* error, weft_status status, const char* message) {
  snprintf(error->message, sizeof error->message, "%s", message);
  return status;
}

static weft_status create(const weft_operation* operation, const weft_host* host,
                          const weft_value* options, void** self, weft_error* error) {
  instance* it = calloc(1, sizeof *it);
  if (it == NULL) return fail(error, WEFT_FAILED, "out of memory");
  it->white = options->items[0].integer; /* The host has checked it. */
  *self = it;
  return WEFT_OK;
}

static weft_status start(void* self, const weft_data* ports, weft_error* error) {
  instance* it = self;
  const weft_tensor* input = &ports[INPUT].tensor;
  if (input->dtype.bits != 8) return fail(error, WEFT_BAD_INPUT, "the input must have 8 bits");
  it->input = *input;
  if (input->ndim == 2) it->input.shape[2] = 1;

  const int64_t* shape = it->input.shape;
  free(it->output.data);
  it->output = (weft_tensor){.data = malloc((size_t)(shape[0] * shape[1] * shape[2])),
                             .device = {WEFT_DEVICE_CPU, 0},
                             .ndim = 3,
                             .dtype = input->dtype,
                             .shape = {shape[0], shape[1], shape[2]},
                             .strides = {shape[1] * shape[2], shape[2], 1},
                             .global_shape = {shape[0], shape[1], shape[2]}};
  return it->output.data != NULL ? WEFT_OK : fail(error, WEFT_FAILED, "out of memory");
}

static weft_status step(void* self, weft_progress* progress, weft_error* error) {
  const instance* it = self;
  const int64_t* shape = it->input.shape;
  const int64_t* strides = it->input.strides;
  const int64_t colours = shape[2] >= 3 ? 3 : 1;
  const uint8_t* from = it->input.data;
  uint8_t* to = it->output.data;
  for (int64_t y = 0; y < shape[0]; ++y) {
    for (int64_t x = 0; x < shape[1]; ++x) {
      for (int64_t c = 0; c < shape[2]; ++c) {
        const int64_t sample = from[y * strides[0] + x * strides[1] + c * strides[2]];
        const int64_t negative = sample < it->white ? it->white - sample : 0;
        *to++ = (uint8_t)(c < colours ? negative : sample);
      }
    }
  }
  progress->done = 1;
  progress->fraction = 1;
  return WEFT_OK;
}

static weft_status publish(void* self, weft_data* ports, weft_error* error) {
  ports[OUTPUT].tensor = ((instance*)self)->output;
  return WEFT_OK;
}

static void destroy(void* self) {
  free(((instance*)self)->output.data);
  free(self);
}

static const weft_option white = {.size = sizeof(weft_option),
                                  .name = "white",
                                  .help = "the level that becomes black",
                                  .type = WEFT_VALUE_INTEGER,
                                  .default_value = {.type = WEFT_VALUE_INTEGER, .integer = 255},
                                  .minimum = 1,
                                  .maximum = 255};

static const weft_port input = {.size = sizeof(weft_port),
                                .name = "input",
                                .help = "the picture",
                                .flag = 'i',
                                .kind = WEFT_PORT_IMAGE,
                                .role = WEFT_PORT_INPUT};

static const weft_port output = {.size = sizeof(weft_port),
                                 .name = "output",
                                 .help = "its negative",
                                 .flag = 'o',
                                 .kind = WEFT_PORT_IMAGE,
                                 .role = WEFT_PORT_OUTPUT};

static const weft_operation negative = {.size = sizeof(weft_operation),
                                        .name = "negative",
                                        .summary = "Turns a picture into its negative",
                                        .kind = WEFT_TRANSFORM,
                                        .options = (const weft_option* const[]){&white, NULL},
                                        .ports = (const weft_port* const[]){&input, &output, NULL},
                                        .create = create,
                                        .start = start,
                                        .step = step,
                                        .publish = publish,
                                        .destroy = destroy};

static const weft_plugin plugin = {.size = sizeof(weft_plugin),
                                   .abi_major = WEFT_ABI_MAJOR,
                                   .name = "negative",
                                   .summary = "an example in plain C",
                                   .operations = (const weft_operation* const[]){&negative, NULL}};

const weft_plugin* weft_plugin_entry(weft_error* error) { return &plugin; }
