#include <algorithms/wavelet/denoise.hpp>
#include <algorithms/wavelet/dwt.hpp>
#include <algorithms/wavelet/idwt.hpp>
#include <algorithms/wavelet/operations.hpp>

void weft::wavelet::add_operations(Plugin& plugin, const ExecutorFactory<Engine>& make_engine) {
  plugin.add<Dwt>("dwt", "Splits an array into wavelet bands", make_engine);
  plugin.add<Idwt>("idwt", "Rebuilds an array from its wavelet bands", make_engine);
  plugin.add<Denoise>("denoise", "Removes noise by shrinking wavelet coefficients", make_engine);
}
