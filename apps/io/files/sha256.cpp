#include "files/sha256.hpp"

#include <nettle/sha2.h>
#include <array>

#include "files/files.hpp"

namespace weft::formats {
namespace {

std::string sha256_of_source(const Source& source) {
  sha256_ctx state{};
  sha256_init(&state);
  source([&](std::string_view piece) {
    sha256_update(&state, piece.size(), reinterpret_cast<const std::uint8_t*>(piece.data()));
  });
  std::array<std::uint8_t, SHA256_DIGEST_SIZE> digest{};
  sha256_digest(&state, digest.size(), digest.data());
  return lower_case(to_hex({reinterpret_cast<const char*>(digest.data()), digest.size()}));
}

}  // namespace

std::string sha256_of(std::string_view bytes) {
  return sha256_of_source([&](const Sink& sink) { sink(bytes); });
}

std::string sha256_of_file(const std::filesystem::path& path) {
  return sha256_of_source([&](const Sink& sink) { stream_file(path, sink); });
}

}  // namespace weft::formats
