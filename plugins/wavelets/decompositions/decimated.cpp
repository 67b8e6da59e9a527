#include <wavelets/decompositions/decimated.hpp>

namespace weft::wavelets {

std::vector<Subband> Decimated::subbands_of(const Layout& layout) {
  std::vector<Subband> bands;
  for (const Band& band : layout.bands())
    bands.push_back({band.name, band.shape, layout.levels(), !bands.empty()});

  std::vector<FilteredNoise> lows(layout.rank());
  for (int level = 1; level <= layout.levels(); ++level) {
    std::vector<FilteredNoise> highs;
    for (int a = 0; a < layout.rank(); ++a) {
      highs.push_back(lows[a].after(layout.bank(a).dec_hi));
      lows[a] = lows[a].after(layout.bank(a).dec_lo);
    }
    for (int key = level < layout.levels() ? 1 : 0; key < layout.keys(); ++key) {
      Subband& band = bands[layout.index_of(level, key)];
      band.level = level;
      band.parent = level < layout.levels() ? layout.index_of(level + 1, key) : -1;
      for (int a = 0; a < layout.rank(); ++a)
        band.noise *= std::sqrt((layout.is_high(key, a) ? highs : lows)[a].variance());
    }
  }
  return bands;
}

}  // namespace weft::wavelets
