#include <weft/error.hpp>

#include <locale>

namespace weft {

Error::Error(const std::string& message) : std::runtime_error(abridge(message)) {}

namespace detail {

std::string print_all(std::initializer_list<Printable> parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  for (const Printable& part : parts) part.print(text, part.value);
  return text.str();
}

}  // namespace detail

namespace abi {

weft_status report_exception(weft_error* error) noexcept {
  const auto report = [error](weft_status status, const char* message) {
    std::snprintf(error->message, sizeof error->message, "%s", message);
    return status;
  };
  try {
    throw;
  } catch (const InputError& failure) {
    return report(WEFT_BAD_INPUT, failure.what());
  } catch (const std::bad_alloc&) {
    return report(WEFT_FAILED, "out of memory");
  } catch (const std::exception& failure) {
    return report(WEFT_FAILED, failure.what());
  } catch (...) {
    return report(WEFT_FAILED, "an exception of unknown type was thrown");
  }
}

std::string message_of(weft_error& error) {
  error.message[sizeof error.message - 1] = '\0';
  return error.message[0] != '\0' ? error.message : "it failed and gave no reason";
}

void throw_failure(weft_status status, weft_error& error) {
  if (status == WEFT_BAD_INPUT) throw InputError(message_of(error));
  throw Error(message_of(error));
}

}  // namespace abi

}  // namespace weft
