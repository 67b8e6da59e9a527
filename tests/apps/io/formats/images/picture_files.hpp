// Reads and writes pictures in this process, from and to their files' content.
#pragma once

#include <weft/io/files.hpp>

#include "formats/data_file.hpp"
#include "support/command_fixture.hpp"

namespace weft::test {

struct PictureFiles : CommandFixture {
  using Samples = std::vector<double>;

  [[nodiscard]] KeptData decoded(const std::string& content, PortKind kind = PortKind::array,
                                 const Options& options = {}) const {
    std::filesystem::remove(folder / "picture");  // Earlier data may be a view of it.
    write_text(folder / "picture", content);
    return io::read(folder / "picture", kind, options);
  }

  [[nodiscard]] Samples samples_in(const std::string& content, PortKind kind = PortKind::array,
                                   const Options& options = {}) const {
    Samples all;
    formats::stream_values(decoded(content, kind, options).tensor,
                           [&](auto some) { all.insert(all.end(), some.begin(), some.end()); });
    return all;
  }

  [[nodiscard]] std::string objection_to(const std::string& content) const {
    return message_of<InputError>([&] { static_cast<void>(decoded(content)); });
  }

  [[nodiscard]] std::string converted(const std::string& content, const std::string& name,
                                      PortKind kind = PortKind::image,
                                      const Options& options = {}) const {
    io::write(folder / name, kind, decoded(content, kind), options);
    return read_text(folder / name);
  }

  /// What the file would lose if it were replaced.
  static std::string loss_of(const std::string& content, const std::string& extension) {
    return formats::format_with_extension(extension)->loss_in_place(content, extension);
  }

  static std::string stored(const std::string& name) {
    return read_text(data_folder / "images" / name);
  }
};

}  // namespace weft::test
