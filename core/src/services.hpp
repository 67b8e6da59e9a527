// What the host and the backend lend to one operation: the weft_host table and its extensions.
#pragma once

#include <weft/extensions/placement.h>
#include <weft/registry.hpp>

#include <list>
#include <memory>
#include <string>

#include "output_pool.hpp"

namespace weft {

class Services {
 public:
  /// `placement` has come from Registry::place().
  Services(Registry registry, const Backend& backend, Placement placement);
  Services(const Services&) = delete;
  Services& operator=(const Services&) = delete;
  ~Services() = default;

  /// Checks the options, and creates an operation that the backend offers. The caller destroys it.
  [[nodiscard]] weft_instance instantiate(const std::string& operation, const Options& options);

  /// The device and the stream that the backend has lent, or null.
  [[nodiscard]] const weft_stream* lent_stream() const;

  /// The queue of that device, or null.
  [[nodiscard]] const weft_queue* queue() const {
    return static_cast<const weft_queue*>(extension(WEFT_EXTENSION_QUEUE));
  }

  /// The functions that round and measure floats on that device, or null.
  [[nodiscard]] const weft_samples* samples() const {
    return static_cast<const weft_samples*>(extension(WEFT_EXTENSION_SAMPLES));
  }

  [[nodiscard]] const OutputPool& outputs() const { return outputs_; }

 private:
  weft_host host_table();
  weft_allocator allocator_table();
  weft_descriptions descriptions_table();
  weft_memory_plan memory_plan_table();
  weft_choices choices_table();
  [[nodiscard]] const void* extension(const char* name) const;
  void open_resources();

  // These two are for an operation that this one creates, as weft_host::create describes it.
  [[nodiscard]] const Backend& backend_for(const std::string& operation, const char* named) const;
  Services& services_for(const std::string& operation, const char* named, void* stream);

  void log(LogLevel level, const std::string& message) const;

  Registry registry_;  // A copy, which keeps the backends alive.
  const Backend& backend_;
  Placement placement_;
  OutputPool outputs_;
  weft_communicator communicator_;
  weft_host host_ = host_table();
  weft_allocator allocator_ = allocator_table();
  weft_descriptions descriptions_ = descriptions_table();
  weft_memory_plan memory_plan_ = memory_plan_table();
  weft_choices choices_ = choices_table();
  const weft_lender* lender_ = nullptr;  // Null until the resources are open.
  std::shared_ptr<void> resources_;
  std::list<Services> children_;
};

}  // namespace weft
