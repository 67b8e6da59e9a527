// A FITS file that cfitsio has open. The library is given memory, and never a name that it could
// take for a URL, a filter or a command.
#pragma once

#include <fitsio.h>

#include <clocale>
#include <mutex>

#include "samples/array.hpp"

namespace weft::formats {

inline constexpr std::size_t fits_card = 80;
inline constexpr std::size_t fits_block = 2880;

/// cfitsio's codes for a type of element: in memory, and as the type of an image.
struct FitsType {
  int element, image;
};

FitsType fits_type_of(weft_dtype dtype);

/// Puts a question mark in place of each byte that FITS does not allow in a card.
void make_printable_ascii(std::string& card);

/// cfitsio's class for a card, such as TYP_STRUC_KEY.
int class_of_card(std::string card);

/// Keeps cfitsio's global state from other threads and from the host, for as long as it lives. It
/// takes a lock if the library is not thread-safe, and sets the thread's locale. Afterwards it
/// removes the messages that cfitsio has stacked.
class CfitsioScope {
 public:
  CfitsioScope();
  CfitsioScope(const CfitsioScope&) = delete;
  CfitsioScope& operator=(const CfitsioScope&) = delete;
  ~CfitsioScope();

 private:
  std::unique_lock<std::recursive_mutex> lock_;
  locale_t hosts_locale_;
};

class FitsFile {
 public:
  /// Makes an empty file to write.
  FitsFile();

  /// Opens whole blocks to read. They must outlive this.
  explicit FitsFile(std::string_view blocks);

  /// Calls a function of cfitsio on the file, and throws what it reports.
  template <class Function, class... Arguments>
  void call(Function function, Arguments... arguments) const {
    int status = 0;
    function(get(), arguments..., &status);
    check(status);
  }

  [[nodiscard]] fitsfile* get() const { return file_.get(); }
  [[nodiscard]] const char* bytes() const { return static_cast<const char*>(memory_); }

  /// The rest is about the current HDU. Its number counts from 0.
  void move_to(int number) const { call(fits_movabs_hdu, number + 1, nullptr); }

  /// Offsets in the file. `end` follows the padding.
  struct Extent {
    LONGLONG header = 0, data = 0, end = 0;
  };
  [[nodiscard]] Extent extent() const;

  [[nodiscard]] bool is_compressed() const;
  [[nodiscard]] bool has_column(std::string name) const;

  /// The image's shape in NumPy's order, in which FITS's first axis comes last.
  [[nodiscard]] std::vector<Index> shape() const;

  /// A card's value, or `otherwise` if there is none.
  [[nodiscard]] std::string text(const std::string& key, const char* otherwise = "") const;
  [[nodiscard]] double number(const std::string& key, double otherwise) const;

  /// The cards in printable ASCII, one on each line. Those of the table that holds a compressed
  /// image are left out.
  [[nodiscard]] std::string cards() const;

 private:
  static void check(int status);
  static void close(fitsfile* file);

  CfitsioScope scope_;
  void* memory_ = nullptr;  // cfitsio keeps the addresses of these two.
  std::size_t size_ = 0;
  std::unique_ptr<void*, void (*)(void**)> written_{nullptr, nullptr};
  std::unique_ptr<fitsfile, void (*)(fitsfile*)> file_{nullptr, close};
};

}  // namespace weft::formats
