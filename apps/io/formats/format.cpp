#include "formats/format.hpp"

#include <algorithm>
#include <utility>

namespace weft::formats {
namespace {

std::vector<const Format*>& registered_formats() {
  static std::vector<const Format*> formats;
  return formats;
}

}  // namespace

RegisteredFormat::RegisteredFormat(Format format) : format_(std::move(format)) {
  std::vector<const Format*>& formats = registered_formats();
  formats.insert(std::ranges::upper_bound(formats, format_.name, {}, &Format::name), &format_);
}

RegisteredFormat::~RegisteredFormat() { std::erase(registered_formats(), &format_); }

const std::vector<const Format*>& all_formats() { return registered_formats(); }

const Format* format_with_extension(const std::string& extension) {
  for (const Format* format : all_formats()) {
    if (std::ranges::count(format->extensions, extension) > 0) return format;
  }
  return nullptr;
}

Source source_of(std::string content) {
  return [content = std::move(content)](const Sink& sink) { sink(content); };
}

}  // namespace weft::formats
