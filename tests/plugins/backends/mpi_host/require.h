#pragma once

#include <stdio.h>
#include <unistd.h>

/* Ends the process at once, and so the job, unless the condition holds. */
#define REQUIRE(condition) require(condition, __FILE__, __LINE__, #condition)

static inline void require(int holds, const char* file, int line, const char* condition) {
  if (holds) return;
  fprintf(stderr, "%s:%d: false: %s\n", file, line, condition);
  _exit(3);
}
