#include "formats/protobuf/tensorboard.hpp"

#include <boost/crc.hpp>
#include <chrono>

#include "formats/protobuf/message.hpp"

namespace weft::formats {
namespace {

// The numbers of the fields, from TensorBoard's event.proto and summary.proto.
struct EventField {
  static constexpr int wall_time = 1, step = 2, file_version = 3, summary = 5, session_log = 7;
};

struct SummaryField {
  static constexpr int value = 1, tag = 1, simple_value = 2;
};

/// CRC-32C, rotated and offset as TFRecord files store it.
std::string masked_checksum(std::string_view bytes) {
  boost::crc_optimal<32, 0x1EDC6F41, 0xFFFFFFFF, 0xFFFFFFFF, true, true> crc;
  crc.process_bytes(bytes.data(), bytes.size());
  const auto checksum = static_cast<std::uint32_t>(crc.checksum());
  return little_endian(std::rotr(checksum, 15) + 0xA282EAD8U, 4);
}

std::string record_of(const Protobuf& event) {
  const std::string length = little_endian(event.bytes().size(), 8);
  return length + masked_checksum(length) + event.bytes() + masked_checksum(event.bytes());
}

Protobuf event_at(Index step) {
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  return Protobuf().float64(EventField::wall_time, now.count()).integer(EventField::step, step);
}

}  // namespace

std::string event_file_header() {
  return record_of(event_at(0).text(EventField::file_version, event_file_version));
}

std::string start_event(Index step) {
  constexpr int status = 1, start = 1;
  return record_of(
      event_at(step).message(EventField::session_log, Protobuf().integer(status, start)));
}

std::string scalars_event(Index step, const std::vector<Metric>& scalars) {
  Protobuf summary;
  for (const Metric& scalar : scalars) {
    summary.message(SummaryField::value,
                    Protobuf()
                        .text(SummaryField::tag, scalar.name)
                        .float32(SummaryField::simple_value, static_cast<float>(scalar.value)));
  }
  return record_of(event_at(step).message(EventField::summary, summary));
}

}  // namespace weft::formats
