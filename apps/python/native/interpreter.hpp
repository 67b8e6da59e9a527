// Leaves the interpreter for Weft's work, and calls back into it from there.
#pragma once

#include <nanobind/nanobind.h>

#include <exception>
#include <functional>

namespace weft::python {

namespace nb = nanobind;

/// Runs `work` while other Python threads may run. If it fails because a function that it gave to
/// with_gil() has raised, that Python exception is thrown in place of its own.
void without_gil(const std::function<void()>& work);

/// Runs `call` with the GIL, from within without_gil(). A Python exception becomes an Error, which
/// can pass through a plugin.
void with_gil(const std::function<void()>& call);

/// function(*arguments). All calls of code that is written in Python must go through this.
nb::object call_python(nb::handle function, const nb::tuple& arguments);

/// Raises ValueError for an InputError, and RuntimeError for any other Error.
void translate_errors();

}  // namespace weft::python
