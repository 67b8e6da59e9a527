// Reads the axes of a stack from the descriptions that ImageJ, OME and tifffile write.
#include <algorithm>
#include <charconv>

#include "formats/image/tiff/codec/page.hpp"
#include "formats/json/json.hpp"

namespace weft::formats::tiff {
namespace {

constexpr Index most_pages = Index{1} << 31;

/// What follows the first `key`; empty if there is none.
std::string_view after(std::string_view text, std::string_view key) {
  const std::size_t at = text.find(key);
  return at == std::string_view::npos ? "" : text.substr(at + key.size());
}

/// The number after `key`, and after a quote if there is one.
Index number_after(std::string_view text, std::string_view key, Index otherwise) {
  text = after(text, key);
  if (text.starts_with('"') || text.starts_with('\'')) text.remove_prefix(1);
  std::from_chars(text.begin(), text.end(), otherwise);
  return std::clamp<Index>(otherwise, 0, most_pages);
}

void add_axis(Stack& stack, char name, Index length) {
  if (length <= 1) return;
  if (name == 'C') stack.channel_axis = std::ssize(stack.shape);
  stack.shape.push_back(std::min(length, most_pages));
}

Stack imagej_stack(std::string_view text) {
  Stack stack{.may_be_truncated = true};
  add_axis(stack, 'T', number_after(text, "\nframes=", 1));
  add_axis(stack, 'Z', number_after(text, "\nslices=", 1));
  add_axis(stack, 'C', number_after(text, "\nchannels=", 1));
  if (stack.shape.empty()) add_axis(stack, 'Z', number_after(text, "\nimages=", 1));
  return stack;
}

Stack ome_stack(std::string_view xml, const Layout& layout) {
  // The order is such as "XYCZT", with the fastest axis first.
  const std::string_view quoted = after(xml, " DimensionOrder=").substr(0, 6);
  const std::string order(quoted.rbegin(), quoted.rend() - std::min<Index>(quoted.size(), 3));
  const auto length = [&](char name) {
    const Index size = number_after(xml, concat(" Size", name, '='), 1);
    return std::max<Index>(name == 'C' ? size / layout.samples : size, 1);
  };
  Stack stack;
  std::vector<Index> lengths;
  for (const char name : order) add_axis(stack, name, lengths.emplace_back(length(name)));

  // A file may hold several images, or assign its pages to planes in an order of its own.
  stack.is_sure = after(after(xml, " DimensionOrder="), " DimensionOrder=").empty() &&
                  stack.pages() < most_pages;
  for (auto rest = after(xml, "TiffData "); stack.is_sure && !rest.empty();
       rest = after(rest, "TiffData ")) {
    const std::string_view element = rest.substr(0, rest.find('>'));
    Index plane = 0;
    for (std::size_t i = 0; i < order.size(); ++i)
      plane = plane * lengths[i] + number_after(element, concat("First", order[i], '='), 0);
    stack.is_sure = plane == number_after(element, "IFD=", 0);
  }
  return stack;
}

/// The description is JSON with the `shape` of the whole array, and perhaps its `axes`.
std::optional<Stack> tifffile_stack(std::string_view json, const Layout& layout) {
  Options table;
  try {
    table = parse_attributes(json);
  } catch (const Error&) {
    return std::nullopt;
  }
  const auto* shape = find_item<Value::List>(table, "shape");
  if (shape == nullptr) return std::nullopt;
  const auto* axes = find_item<std::string>(table, "axes");
  const auto* is_truncated = find_item<bool>(table, "truncated");
  Stack stack{.may_be_truncated = is_truncated != nullptr && *is_truncated};
  for (std::size_t i = 0; i < shape->size(); ++i) {
    const auto* length = (*shape)[i].get_if<Index>();
    if (length == nullptr) return std::nullopt;
    add_axis(stack, axes != nullptr && i < axes->size() ? (*axes)[i] : 'Q', *length);
  }
  // The last axes are those of a page.
  const auto own_axes =
      std::ranges::count_if(std::array{layout.rows, layout.columns, layout.samples},
                            [](Index length) { return length > 1; });
  const bool ends_in_channels = stack.channel_axis == std::ssize(stack.shape) - 1;
  stack.shape.resize(std::max<Index>(std::ssize(stack.shape) - own_axes, 0));
  if (stack.channel_axis >= std::ssize(stack.shape) && (layout.samples > 1 || !ends_in_channels))
    stack.channel_axis.reset();
  return stack;
}

}  // namespace

Index Stack::pages() const {
  Index count = 1;
  for (const Index length : shape) count = std::min(count * length, most_pages);
  return count;
}

std::optional<Stack> described_stack(std::string_view description, const Layout& layout) {
  if (description.starts_with("ImageJ=") || description.starts_with("SCIFIO="))
    return imagej_stack(description);
  if (description.starts_with('{')) return tifffile_stack(description, layout);
  if (!after(after(description, "OME"), " DimensionOrder=").empty())
    return ome_stack(description, layout);
  return std::nullopt;
}

}  // namespace weft::formats::tiff
