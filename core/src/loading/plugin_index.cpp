// An index file has a heading, and then a line "KEY VALUE" for each fact. The heading has the
// format's version, the ABI's, and the library's build ID, so that the index of another build is
// not read. Without an index, the registry loads the library at once.
#include <weft/error.hpp>
#include <weft/plugin_library.hpp>

#include <charconv>
#include <cstdlib>
#include <fstream>
#include <limits>

#include "elf.hpp"

namespace weft {
namespace {

std::string index_heading(const std::filesystem::path& library) {
  return concat("weft-index 1, ABI ", WEFT_ABI_MAJOR, ", build ", build_id_of(library));
}

/// A file that lacks this last line was cut short.
constexpr const char* index_end = "end";

/// Unlike atof(), this does not depend on the locale.
double real_in(const std::string& text) {
  double number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

}  // namespace

std::filesystem::path index_path(const std::filesystem::path& library) {
  return std::filesystem::path(library).replace_extension(".index");
}

std::optional<PluginIndex> read_index(const std::filesystem::path& library) {
  std::ifstream file(index_path(library));
  std::string line;
  if (!std::getline(file, line) || line != index_heading(library)) return std::nullopt;
  PluginIndex index;
  while (std::getline(file, line)) {
    if (line == index_end) return index;
    const std::string key = line.substr(0, line.find(' '));
    const std::string value = line.substr(line.find(' ') + 1);
    if (key == "name") index.name = value;
    if (key == "family") index.family = value;
    if (key == "operation") index.operations.push_back(value);
    if (key == "device-file") index.device_files.push_back(value);
    if (key == "alias") index.aliases.push_back(value);
    if (key == "stands-in-for") index.stands_in_for = value;
    if (key == "lends-to") index.lends_to = value;
    if (key == "rank") index.rank = std::atoi(value.c_str());
    if (key == "connects") index.connects = value == "1";
    if (key == "start-seconds") index.start_seconds = real_in(value);
    if (key == "seconds-per-byte") index.seconds_per_byte = real_in(value);
  }
  return std::nullopt;
}

void write_index(const std::filesystem::path& library, const PluginIndex& index) {
  std::ofstream file(index_path(library));
  file.imbue(std::locale::classic());
  file.precision(std::numeric_limits<double>::max_digits10);
  file << index_heading(library) << "\nname " << index.name << "\nfamily " << index.family << '\n';
  for (const std::string& operation : index.operations) file << "operation " << operation << '\n';
  for (const std::string& alias : index.aliases) file << "alias " << alias << '\n';
  for (const std::string& device : index.device_files) file << "device-file " << device << '\n';
  file << "stands-in-for " << index.stands_in_for << "\nlends-to " << index.lends_to << "\nrank "
       << index.rank << "\nconnects " << index.connects << "\nstart-seconds " << index.start_seconds
       << "\nseconds-per-byte " << index.seconds_per_byte << '\n'
       << index_end
       << std::endl;  // NOLINT(performance-avoid-endl): a full disk shows at the flush.
  if (!file) throw Error(concat(index_path(library).string(), " cannot be written"));
}

}  // namespace weft
