// OpenEXR's streams, in memory.
#pragma once

#include <IexBaseExc.h>
#include <ImfIO.h>

#include <string>
#include <string_view>

#include "files/text.hpp"

namespace weft::formats {

/// Part of the message for reading past the end. OpenEXR passes on only an exception's text.
inline constexpr const char* early_end = "Early end of file";

/// The cause of a failure, in words that can follow "it is" in a message.
inline std::string damage_in(const Iex::BaseExc& failure) {
  const std::string_view cause = failure.what();
  if (cause.find(early_end) != std::string_view::npos) return "truncated";
  const std::size_t name = cause.rfind("\"\". ");  // OpenEXR starts with the file's name.
  return "damaged: " + excerpt(cause.substr(name < cause.size() ? name + 4 : 0));
}

class ExrReader : public Imf::IStream {
 public:
  explicit ExrReader(std::string_view content) : Imf::IStream(""), content_(content) {}

  bool read(char* bytes, int count) override {
    const auto size = static_cast<std::size_t>(count);
    if (position_ > content_.size() || size > content_.size() - position_)
      throw Iex::InputExc(early_end);
    position_ += content_.copy(bytes, size, position_);
    return position_ < content_.size();
  }
  std::uint64_t tellg() override { return position_; }
  void seekg(std::uint64_t position) override { position_ = position; }

 private:
  std::string_view content_;
  std::uint64_t position_ = 0;
};

class ExrWriter : public Imf::OStream {
 public:
  ExrWriter() : Imf::OStream("") {}

  void write(const char* bytes, int count) override {
    content.replace(position_, count, bytes, count);
    position_ += count;
  }
  std::uint64_t tellp() override { return position_; }
  void seekp(std::uint64_t position) override { position_ = position; }

  std::string content;

 private:
  std::uint64_t position_ = 0;
};

}  // namespace weft::formats
