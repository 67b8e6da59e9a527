/* A plugin as it was written against version 1. Neither it nor the header beside it may change. */
#include <stdlib.h>
#include <string.h>

#include "abi.h"

typedef struct instance {
  const weft_host* host;
  double factors[2];
  int64_t steps, done;
  weft_data input;
  double sum;
  weft_metric metric;
} instance;

static weft_status create(const weft_operation* operation, const weft_host* host,
                          const weft_value* options, void** self, weft_error* error) {
  instance* made = calloc(1, sizeof *made);
  if (made == NULL) return WEFT_FAILED;
  made->host = host;
  made->steps = options->items[0].integer;
  for (int i = 0; i < 2; ++i) made->factors[i] = options->items[1].items[0].items[i].real;
  *self = made;
  return WEFT_OK;
}

static weft_status start(void* self, const weft_data* ports, weft_error* error) {
  instance* own = self;
  const weft_host* host = own->host;
  if (ports[0].tensor.dtype.bits != 64 || host->communicator->ranks != 1 ||
      host->available_memory(host->self) <= 0) {
    strcpy(error->message, "it takes float64, on one rank"); /* NOLINT(*insecureAPI*) */
    return WEFT_BAD_INPUT;
  }
  host->log(host->self, WEFT_LOG_NOTE, "starting");
  own->input = ports[0];
  own->done = 0;
  own->sum = 0;
  return WEFT_OK;
}

static weft_status step(void* self, weft_progress* progress, weft_error* error) {
  instance* own = self;
  const weft_tensor* input = &own->input.tensor;
  for (int64_t i = 0; i < input->shape[0]; ++i)
    own->sum += own->factors[i % 2] * ((const double*)input->data)[i * input->strides[0]];
  own->metric = (weft_metric){"sum", own->sum, WEFT_METRIC_LIVE};
  progress->done = progress->converged = ++own->done == own->steps;
  progress->fraction = (double)own->done / (double)own->steps;
  progress->metrics = &own->metric;
  progress->metric_count = 1;
  return WEFT_OK;
}

static weft_status publish(void* self, weft_data* ports, weft_error* error) {
  instance* own = self;
  ports[1].tensor = (weft_tensor){.data = &own->sum,
                                  .device = {WEFT_DEVICE_CPU, 0},
                                  .ndim = 1,
                                  .dtype = {WEFT_FLOAT, 64, 1},
                                  .shape = {1},
                                  .strides = {1},
                                  .global_shape = {1}};
  return WEFT_OK;
}

static const weft_option steps = {.size = sizeof(weft_option),
                                  .name = "steps",
                                  .help = "times to add it up",
                                  .flag = 'n',
                                  .type = WEFT_VALUE_INTEGER,
                                  .default_value = {.type = WEFT_VALUE_INTEGER, .integer = 1},
                                  .minimum = 1,
                                  .maximum = 9};

static const weft_option factors = {.size = sizeof(weft_option),
                                    .name = "factors",
                                    .help = "of even and odd places",
                                    .type = WEFT_VALUE_REAL,
                                    .length = 2,
                                    .required = 1};

static const weft_option weights = {.size = sizeof(weft_option),
                                    .name = "weights",
                                    .help = "a table",
                                    .type = WEFT_VALUE_TABLE,
                                    .required = 1,
                                    .fields = (const weft_option* const[]){&factors, NULL}};

static const weft_port input = {.size = sizeof(weft_port),
                                .name = "input",
                                .help = "a signal",
                                .flag = 'i',
                                .kind = WEFT_PORT_ARRAY,
                                .role = WEFT_PORT_INPUT};

static const weft_port output = {.size = sizeof(weft_port),
                                 .name = "output",
                                 .help = "its sum",
                                 .flag = 'o',
                                 .kind = WEFT_PORT_ARRAY,
                                 .role = WEFT_PORT_OUTPUT};

static const weft_operation total = {
    .size = sizeof(weft_operation),
    .name = "total",
    .summary = "Adds up a signal",
    .kind = WEFT_SOLVER,
    .options = (const weft_option* const[]){&steps, &weights, NULL},
    .ports = (const weft_port* const[]){&input, &output, NULL},
    .create = create,
    .start = start,
    .step = step,
    .publish = publish,
    .destroy = free};

static const weft_plugin plugin = {.size = sizeof(weft_plugin),
                                   .abi_major = WEFT_ABI_MAJOR,
                                   .name = "version_1",
                                   .summary = "built against the first release",
                                   .aliases = (const char* const[]){"first", NULL},
                                   .operations = (const weft_operation* const[]){&total, NULL}};

const weft_plugin* weft_plugin_entry(weft_error* error) { return &plugin; }
