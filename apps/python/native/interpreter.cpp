#include "interpreter.hpp"

#include <weft/error.hpp>

#include <unistd.h>
#include <utility>

namespace weft::python {
namespace {

/// The first Python exception that with_gil() has caught on this thread.
thread_local std::exception_ptr raised_in_callback;

/// While the interpreter shuts down, it ends a daemon thread that asks for the GIL by unwinding it.
/// Destructors would then crash the process, so such a thread waits for the exit. `call` is a
/// function of Python's that may ask for the GIL.
template <class Call>
auto pause_at_shutdown(const Call& call) {
  try {
    return call();
  } catch (...) {
    for (;;) pause();
  }
}

}  // namespace

void without_gil(const std::function<void()>& work) {
  std::exception_ptr failure;
  PyThreadState* const thread = PyEval_SaveThread();
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  pause_at_shutdown([&] { PyEval_RestoreThread(thread); });
  if (raised_in_callback) failure = std::exchange(raised_in_callback, nullptr);
  if (failure) std::rethrow_exception(failure);
}

void with_gil(const std::function<void()>& call) {
  struct Gil {
    ~Gil() { PyGILState_Release(state); }
    PyGILState_STATE state = pause_at_shutdown(PyGILState_Ensure);
  };
  const Gil held;
  try {
    call();
  } catch (const nb::python_error& raised) {
    if (!raised_in_callback) raised_in_callback = std::current_exception();
    throw Error(concat("Python has raised ", nb::type_name(raised.type()).c_str()));
  }
}

nb::object call_python(nb::handle function, const nb::tuple& arguments) {
  PyObject* const result =
      pause_at_shutdown([&] { return PyObject_CallObject(function.ptr(), arguments.ptr()); });
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

void translate_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& failure) {
      const bool is_bad_input = dynamic_cast<const InputError*>(&failure) != nullptr;
      PyErr_SetString(is_bad_input ? PyExc_ValueError : PyExc_RuntimeError,
                      printable(failure.what()).c_str());
    }
  });
}

}  // namespace weft::python
