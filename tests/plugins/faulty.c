/* Plugins in plain C, each with the one fault that a macro selects. */
#include <stdio.h>
#include <weft/abi.h>

#ifdef FAULT_no_symbol
int weft_is_not_here(void) { return 0; }
#else

void weft_test_function_that_exists_nowhere(void);

static weft_status no_device(const weft_plugin* plugin, void (*found)(void*, const char*),
                             void* list, weft_error* error) {
  snprintf(error->message, sizeof error->message, "no abacus was found");
  return WEFT_FAILED;
}

static weft_status refuse(void* self, const weft_data* ports, weft_error* error) {
  return WEFT_FAILED;
}

static void destroy(void* self) {}

/* A later version's table: the same, with more at its end. */
static struct {
  weft_plugin plugin;
  double later[4];
} table;

const weft_plugin* weft_plugin_entry(weft_error* error) {
  static weft_operation operation;
  static const weft_operation* operations[] = {&operation, NULL};
  const void* any_function = (const void*)refuse; /* Never called, as there is no device. */
  operation = (weft_operation){.size = sizeof operation,
                               .name = "poisson",
                               .kind = WEFT_SOLVER,
                               .create = any_function,
                               .start = refuse,
                               .step = any_function,
                               .publish = any_function,
                               .destroy = destroy};
  table.plugin = (weft_plugin){.size = sizeof table,
                               .abi_major = WEFT_ABI_MAJOR,
                               .name = "abacus",
                               .rank = 1000,
                               .operations = operations,
                               .probe = no_device};
#if defined(FAULT_other_abi)
  table.plugin.abi_major = WEFT_ABI_MAJOR + 1;
#elif defined(FAULT_short_table)
  table.plugin.size = 16;
#elif defined(FAULT_no_step)
  operation.step = NULL;
#elif defined(FAULT_half_bound)
  static const weft_option count = {
      .size = sizeof count, .name = "count", .type = WEFT_VALUE_INTEGER, .minimum = 1};
  static const weft_option* const options[] = {&count, NULL};
  operation.options = options;
#elif defined(FAULT_taken_name)
  table.plugin.name = "gcc";
#elif defined(FAULT_unresolved)
  if (error == NULL) weft_test_function_that_exists_nowhere();
#endif
  return &table.plugin;
}

#endif
