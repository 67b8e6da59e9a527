#include <weft/sdk/plugin.hpp>

void weft::define_plugin(Plugin& /*plugin*/) { throw Error("the licence server is asleep"); }
