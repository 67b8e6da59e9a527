#include <weft/sdk/plugin.hpp>

namespace weft {

Plugin::Entry& Plugin::add_described(const std::string& operation, const std::string& description,
                                     Kind kind, std::unique_ptr<SchemaBase> schema,
                                     const Creator& create, Estimator estimate) {
  const std::shared_ptr<const SchemaBase> shared = std::move(schema);
  entries_.push_back({
      {operation, description, kind, shared->options(), shared->ports()},
      [shared, create](const Options& options, Context& context) {
        return create(*shared, options, context);
      },
  });
  entries_.back().laws = shared->laws;
  if (estimate != nullptr) {
    entries_.back().core_seconds = [shared, estimate](const Options& options,
                                                      const weft_data* ports) {
      return estimate(*shared, options, ports);
    };
  }
  return entries_.back();
}

}  // namespace weft
