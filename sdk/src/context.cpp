#include <weft/sdk/context.hpp>

namespace weft {

std::unique_ptr<Operation> Context::create_any(const std::string& operation, const Options& options,
                                               const std::string& backend, void* stream) const {
  abi::ValueStore store;
  const weft_value table = store.to_c(options);
  weft_instance instance{};
  abi::call(host_.create, host_.self, operation.c_str(), &table,
            backend.empty() ? nullptr : backend.c_str(), stream != nullptr ? stream : host_.stream,
            &instance);
  return abi::adopt(instance, {.rank = host_.communicator->rank});
}

void Context::report_choice(const std::string& option, const Value& value) const {
  const auto* choices = extension<weft_choices>(WEFT_EXTENSION_CHOICES);
  if (choices == nullptr) return;
  abi::ValueStore store;
  const weft_value raw = store.to_c(value);
  choices->report(choices->self, option.c_str(), &raw);
}

OperationInfo Context::describe(const std::string& operation, const std::string& backend) const {
  const auto* descriptions = extension<weft_descriptions>(WEFT_EXTENSION_DESCRIPTIONS);
  if (descriptions == nullptr) throw Error("the host does not describe other operations");
  const weft_operation* table = nullptr;
  abi::call(descriptions->describe, descriptions->self, operation.c_str(),
            backend.empty() ? nullptr : backend.c_str(), &table);
  return abi::from_c(*table);
}

}  // namespace weft
