/* From a host that is a Python interpreter: what an operation needs to run Python code.
 *
 * The operation calls these functions on the thread that the host has called it on. */
#ifndef WEFT_EXTENSIONS_PYTHON_H
#define WEFT_EXTENSIONS_PYTHON_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <weft/abi.h>

#define WEFT_EXTENSION_PYTHON "weft.python/1"

typedef struct weft_python {
  const char* executable; /* starts another interpreter with the same packages; may be empty */

  /* Gives a server of Gymnasium environments in the host's own interpreter, if that knows the
   * environment `id`. Otherwise it sets `server` to NULL. */
  weft_status (*open)(const char* id, void** server, weft_error* error);
  /* The server's answer to a request, which is valid until the next call on the server. The file
   * The server of the Gymnasium backend defines both. */
  weft_status (*ask)(void* server, const char* request, int64_t request_bytes, const char** answer,
                     int64_t* answer_bytes, weft_error* error);
  void (*close)(void* server);
} weft_python;
/* NOLINTEND(modernize-*) */

#endif
