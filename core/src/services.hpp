// What the host lends to one operation, and to those that it creates in turn.
#pragma once

#include <weft/registry.hpp>

#include <string>

namespace weft {

class Services {
 public:
  /// `placement` has come from Registry::place().
  Services(Registry registry, const Backend& backend, Placement placement);
  Services(const Services&) = delete;
  Services& operator=(const Services&) = delete;
  ~Services() = default;

  /// On this placement's backend if that offers the operation, else on the best that does.
  [[nodiscard]] weft_instance instantiate(const std::string& operation,
                                          const Options& options) const;

 private:
  void log(LogLevel level, const std::string& message) const;

  Registry registry_;  // A copy, which keeps the backends alive.
  const Backend& backend_;
  Placement placement_;
  weft_communicator communicator_;
  weft_host host_;
};

}  // namespace weft
