// libzip seeks back to each entry's header once it knows the checksum, which a pipe does not allow.
// So it writes into an outline, which keeps libzip's own records and leaves gaps for the entries.
// The outline then goes to the sink in order, and no array is ever copied whole.
#include <deque>
#include <map>

#include "formats/numpy/codec/libzip.hpp"

namespace weft::formats {
namespace {

/// Gives an object with the member respond() to libzip as a source.
template <class Handler>
zip_source_t* zip_source_for(Handler& handler) {
  const auto call = [](void* self, void* data, zip_uint64_t size,
                       zip_source_cmd_t command) -> zip_int64_t {
    if (command == ZIP_SOURCE_ERROR) {  // Only an allocation can fail.
      const zip_error_t error{ZIP_ER_MEMORY, 0, nullptr};
      return zip_error_to_data(&error, data, size);
    }
    try {
      return static_cast<Handler*>(self)->respond(command, data, size);
    } catch (const std::bad_alloc&) {
      return -1;
    }
  };
  return zip_source_function_create(call, &handler, nullptr);
}

struct Outline {
  zip_int64_t respond(zip_source_cmd_t command, void* data, zip_uint64_t size) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
      case ZIP_SOURCE_WRITE:
        if (!is_in_gap && size > 0) {
          parts[position] = [record = std::string(static_cast<const char*>(data), size)](
                                const Sink& sink) { sink(record); };
        }
        position += size;
        end = std::max(end, position);
        return static_cast<zip_int64_t>(size);
      case ZIP_SOURCE_SEEK_WRITE:
        position = zip_source_seek_compute_offset(position, end, data, size, nullptr);
        return 0;
      case ZIP_SOURCE_TELL_WRITE:
        return static_cast<zip_int64_t>(position);
      default:
        return 0;
    }
  }

  std::map<zip_uint64_t, Source> parts;  // By their offsets.
  zip_uint64_t position = 0, end = 0;
  bool is_in_gap = false;
};

/// Lets libzip read an entry for its checksum.
class EntryFeed {
 public:
  EntryFeed(const NewZipEntry& entry, Outline& outline)
      : entry_(entry), outline_(outline), pieces_(pieces_of(entry.elements)), rest_(entry.header) {}

  [[nodiscard]] std::size_t size() const {
    return entry_.header.size() + entry_.elements.size() * (entry_.elements.dtype().bits / 8);
  }

  zip_int64_t respond(zip_source_cmd_t command, void* data, zip_uint64_t wanted) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_READABLE;
      case ZIP_SOURCE_STAT:
        static_cast<zip_stat_t*>(data)->size = size();
        static_cast<zip_stat_t*>(data)->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
      case ZIP_SOURCE_OPEN:
        outline_.is_in_gap = true;
        outline_.parts[outline_.position] = [&entry = entry_](const Sink& sink) {
          sink(entry.header);
          stream_elements(entry.elements, sink);
        };
        return 0;
      case ZIP_SOURCE_READ: {
        if (rest_.empty() && next_ < pieces_.size()) rest_ = dense_bytes(pieces_[next_++], buffer_);
        const std::size_t count = rest_.copy(static_cast<char*>(data), wanted);
        rest_.remove_prefix(count);
        return static_cast<zip_int64_t>(count);
      }
      case ZIP_SOURCE_CLOSE:
        outline_.is_in_gap = false;
        std::string().swap(buffer_);
        return 0;
      default:
        return 0;
    }
  }

 private:
  const NewZipEntry& entry_;
  Outline& outline_;
  std::vector<Tensor> pieces_;
  std::size_t next_ = 0;
  std::string buffer_;
  std::string_view rest_;
};

/// Adds an entry whose header starts at `offset`, and returns the offset of the next one.
std::size_t add_aligned(zip_t* archive, const std::string& name, EntryFeed& feed,
                        std::size_t offset) {
  zip_source_t* source = zip_source_for(feed);
  if (source == nullptr) throw std::bad_alloc();
  const zip_int64_t index = zip_file_add(archive, name.c_str(), source, ZIP_FL_ENC_GUESS);
  if (index < 0) zip_source_free(source);
  check_zip(archive, index >= 0);

  // The padding is an extra field as Android's zipalign writes it: the alignment, and then zeros.
  constexpr zip_uint16_t padding_field = 0xD935;
  constexpr std::size_t alignment = 64;
  constexpr std::size_t fixed_header = 30, field_header = 4, zip64_field = 20;
  offset += fixed_header + name.size() + field_header;
  if (feed.size() >= ZIP_UINT32_MAX) offset += zip64_field;
  std::vector<zip_uint8_t> padding(2 + (alignment - (offset + 2) % alignment) % alignment);
  padding[0] = alignment;

  constexpr zip_uint16_t first_of_1980 = 0x21, noon = 12 << 11;  // No time zone skips that hour.
  check_zip(archive,
            zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0 &&
                zip_file_set_dostime(archive, index, noon, first_of_1980, 0) == 0 &&
                zip_file_extra_field_set(archive, index, padding_field, ZIP_EXTRA_FIELD_NEW,
                                         padding.data(), padding.size(), ZIP_FL_LOCAL) == 0);
  return offset + padding.size() + feed.size();
}

}  // namespace

void write_zip(const std::vector<NewZipEntry>& entries, const Sink& sink) {
  Outline outline;
  std::deque<EntryFeed> feeds;
  ZipArchive archive = open_zip(zip_source_for(outline), ZIP_CREATE | ZIP_TRUNCATE);
  std::size_t offset = 0;
  for (const NewZipEntry& entry : entries)
    offset = add_aligned(archive.get(), entry.name, feeds.emplace_back(entry, outline), offset);
  check_zip(archive.get(), zip_close(archive.get()) == 0);
  std::ignore = archive.release();  // zip_close() has freed it.
  for (const auto& [start, part] : outline.parts) part(sink);
}

}  // namespace weft::formats
