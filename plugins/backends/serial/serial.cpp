// The backend `serial`: lends the calling thread, and only the baseline instructions.
#include <executors/cpu/lending.hpp>

void weft::define_plugin(Plugin& plugin) {
  plugin.name = "serial";
  plugin.summary = "one thread, on any processor";
  plugin.aliases = {"gcc"};
  plugin.rank = 10;
  plugin.probe = [] { return std::vector{processor_name() + ", 1 thread"}; };
  lend_team(plugin, [](const Context& /*context*/) {
    return LentTeam{std::make_shared<SerialTeam>(), Simd::baseline};
  });
}
