// What the host lends to one operation.
#pragma once

#include <weft/registry.hpp>

#include <list>
#include <string>

namespace weft {

class Services {
 public:
  /// `placement` has come from Registry::place().
  Services(Registry registry, const Backend& backend, Placement placement);
  Services(const Services&) = delete;
  Services& operator=(const Services&) = delete;
  ~Services() = default;

  /// The backend offers the operation.
  [[nodiscard]] weft_instance instantiate(const std::string& operation,
                                          const Options& options) const;

 private:
  /// Those for an operation that this one creates, as weft_host::create describes it.
  const Services& for_child(const std::string& operation, const char* named, void* stream);
  void log(LogLevel level, const std::string& message) const;

  Registry registry_;  // A copy, which keeps the backends alive.
  const Backend& backend_;
  Placement placement_;
  weft_communicator communicator_;
  weft_host host_;
  std::list<Services> children_;
};

}  // namespace weft
