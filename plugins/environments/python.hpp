// The Python that environments run when they need one in another process.
#pragma once

#include <weft/extensions/python.h>
#include <weft/sdk/context.hpp>

#include <cstdlib>
#include <string>

namespace weft::environments {

/// The one that WEFT_PYTHON names; or that of the program, if it is in Python; or else python3.
inline std::string python_program(const Context& context) {
  const char* named = std::getenv("WEFT_PYTHON");
  if (named != nullptr && *named != '\0') return named;
  const auto* host = context.extension<weft_python>(WEFT_EXTENSION_PYTHON);
  return host != nullptr && *host->executable != '\0' ? host->executable : "python3";
}

}  // namespace weft::environments
