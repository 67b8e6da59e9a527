// The description in a glTF file, and the numbers in its buffers.
#pragma once

#include <map>

#include "files/files.hpp"

namespace weft::formats {

/// A part of the description, which may be absent. Using one that is absent, or is of another type,
/// throws an Error that names it.
class GltfItem {
 public:
  GltfItem(const Value* value, std::string_view name) : value_(value), name_(name) {}

  explicit operator bool() const { return value_ != nullptr; }
  GltfItem operator[](const char* name) const;
  [[nodiscard]] GltfItem at(std::size_t index) const;

  [[nodiscard]] std::vector<GltfItem> items() const;  ///< None if it is absent.
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] double real() const;
  [[nodiscard]] std::size_t count() const;  ///< Also for an index or an offset.
  [[nodiscard]] std::size_t count_or(std::size_t usual) const { return *this ? count() : usual; }
  [[nodiscard]] bool is_text() const { return *this && value_->type() == ValueType::text; }
  [[nodiscard]] bool is_true() const { return *this && *value_ == Value(true); }

  /// A list of as many numbers as `usual`, which is returned if the list is absent.
  [[nodiscard]] std::vector<double> reals_or(std::vector<double> usual) const;

  [[noreturn]] void refuse() const;

 private:
  const Value* value_;
  std::string_view name_;
};

class GltfDocument {
 public:
  GltfDocument(std::string_view json, std::string_view binary, std::filesystem::path folder);

  GltfItem operator[](const char* name) const { return GltfItem(&root_, "")[name]; }

  /// The bytes of the buffer view that has this index.
  std::string_view view(const GltfItem& index);

  /// The numbers of the accessor that has this index. Its elements must have `width` components.
  std::vector<double> numbers(const GltfItem& index, std::size_t width);

 private:
  std::string_view buffer(std::size_t index);

  /// `place` has a buffer view and an offset, and `kind` has a component type.
  std::vector<double> stored(const GltfItem& place, const GltfItem& kind, std::size_t count,
                             std::size_t width);

  Value root_;
  std::string_view binary_;
  std::filesystem::path folder_;
  std::map<std::size_t, Content> buffers_;  // Those that have been needed.
};

}  // namespace weft::formats
