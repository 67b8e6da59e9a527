// C libraries such as cfitsio parse and print numbers in the locale of the program that hosts them.
#pragma once

#include <clocale>

namespace weft::formats {

/// While it lives, the C library uses the locale "C" on this thread, and on no other.
class CLocaleScope {
 public:
  CLocaleScope() : previous_(uselocale(c_locale())) {}
  CLocaleScope(const CLocaleScope&) = delete;
  CLocaleScope& operator=(const CLocaleScope&) = delete;
  ~CLocaleScope() { uselocale(previous_); }

 private:
  static locale_t c_locale() {
    static auto* const locale = newlocale(LC_ALL_MASK, "C", nullptr);
    return locale;
  }

  locale_t previous_;
};

}  // namespace weft::formats
