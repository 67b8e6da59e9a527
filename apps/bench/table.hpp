// Results as Markdown tables.
#pragma once

#include <weft/error.hpp>

#include <iomanip>
#include <iostream>
#include <string>
#include <vector>

namespace weft::bench {

template <class... Cells>
void print_row(const Cells&... cells) {
  ((std::cout << "| " << cells << ' '), ...);
  std::cout << "|\n" << std::flush;
}

template <class... Cells>
void print_header(const std::string& title, const Cells&... cells) {
  std::cout << '\n' << title << "\n\n" << std::setprecision(3);
  print_row(cells...);
  std::cout << '|' << join(std::vector<std::string>(sizeof...(cells), "---"), "|") << "|\n";
}

inline std::string verdict(bool met, const std::string& target) {
  return concat(target, met ? ": met" : ": MISSED");
}

}  // namespace weft::bench
