// No other file includes libFLAC. No exception may pass through its callbacks.
#include <FLAC/stream_decoder.h>
#include <FLAC/stream_encoder.h>

#include <algorithm>

#include "formats/sound/flac/flac.hpp"

namespace weft::formats {
namespace {

/// One pass over a file, which counts its frames, and stores them if `samples` is set.
class Decoder {
 public:
  explicit Decoder(std::string_view content) : content_(content) {
    if (!decoder_) throw std::bad_alloc();
    FLAC__stream_decoder_set_md5_checking(decoder_.get(), 1);
    if (FLAC__stream_decoder_init_stream(decoder_.get(), on_read, nullptr, on_tell, nullptr,
                                         nullptr, on_frame, on_metadata, on_error, this) != 0)
      throw std::bad_alloc();
    if (FLAC__stream_decoder_process_until_end_of_metadata(decoder_.get()) == 0 ||
        info.sample_rate == 0 || info.bits_per_sample == 0)
      throw Error("its header is damaged; copy or export it again");
  }

  /// Returns the number of frames.
  Index run() {
    const auto promised = static_cast<Index>(info.total_samples);
    FLAC__uint64 end = 0;  // Of the last whole block.
    FLAC__stream_decoder_get_decode_position(decoder_.get(), &end);
    for (Index before = -1;
         frames_ > before && !is_damaged_ && (promised == 0 || frames_ < promised);) {
      before = frames_;
      FLAC__stream_decoder_process_single(decoder_.get());
      if (frames_ > before) FLAC__stream_decoder_get_decode_position(decoder_.get(), &end);
    }
    if (changes_)
      throw Error("a change of rate, depth or channels midway is not supported; split it there");
    const bool is_short = promised > 0 ? frames_ < promised : end < content_.size();
    if (is_short && has_run_out_) throw Truncated();
    if (is_short || is_damaged_ || FLAC__stream_decoder_finish(decoder_.get()) == 0)
      throw Error("its samples are damaged; copy or export it again");
    return frames_;
  }

  /// Samples of 12 or 20 bits are scaled up to whole bytes, as in WAV.
  [[nodiscard]] int bits() const { return static_cast<int>(info.bits_per_sample + 7) / 8 * 8; }

  FLAC__StreamMetadata_StreamInfo info{};
  Tensor samples;

 private:
  static Decoder& of(void* self) { return *static_cast<Decoder*>(self); }

  static FLAC__StreamDecoderReadStatus on_read(const FLAC__StreamDecoder* /*decoder*/,
                                               FLAC__byte* to, std::size_t* size, void* self) {
    Decoder& me = of(self);
    *size = me.content_.copy(reinterpret_cast<char*>(to), *size, me.at_);
    me.at_ += *size;
    me.has_run_out_ |= *size == 0;
    return *size > 0 ? FLAC__STREAM_DECODER_READ_STATUS_CONTINUE
                     : FLAC__STREAM_DECODER_READ_STATUS_END_OF_STREAM;
  }

  static FLAC__StreamDecoderTellStatus on_tell(const FLAC__StreamDecoder* /*decoder*/,
                                               FLAC__uint64* at, void* self) {
    *at = of(self).at_;
    return FLAC__STREAM_DECODER_TELL_STATUS_OK;
  }

  static void on_metadata(const FLAC__StreamDecoder* /*decoder*/, const FLAC__StreamMetadata* block,
                          void* self) {
    if (block->type == FLAC__METADATA_TYPE_STREAMINFO) of(self).info = block->data.stream_info;
  }

  static void on_error(const FLAC__StreamDecoder* /*decoder*/,
                       FLAC__StreamDecoderErrorStatus status, void* self) {
    // Bad metadata does no harm to the samples. libFLAC 1.3 has no name for that status.
    constexpr int bad_metadata = 4;
    of(self).is_damaged_ |= static_cast<int>(status) != bad_metadata;
  }

  static FLAC__StreamDecoderWriteStatus on_frame(const FLAC__StreamDecoder* /*decoder*/,
                                                 const FLAC__Frame* frame,
                                                 const FLAC__int32* const* channels, void* self) {
    Decoder& me = of(self);
    const FLAC__FrameHeader& header = frame->header;
    me.changes_ |= header.channels != me.info.channels ||
                   header.sample_rate != me.info.sample_rate ||
                   header.bits_per_sample != me.info.bits_per_sample;
    me.is_damaged_ |= me.samples && me.frames_ + header.blocksize > me.samples.shape(0);
    if (me.changes_ || me.is_damaged_) return FLAC__STREAM_DECODER_WRITE_STATUS_ABORT;
    if (me.samples) {
      visit_type(me.samples, [&]<class T>(T) {
        const unsigned shift = me.bits() - header.bits_per_sample;
        T* to = me.samples.data<T>() + me.frames_ * header.channels;
        for (unsigned i = 0; i < header.blocksize; ++i) {
          for (unsigned c = 0; c < header.channels; ++c)
            *to++ = static_cast<T>(Index{channels[c][i]} << shift);
        }
      });
    }
    me.frames_ += header.blocksize;
    return FLAC__STREAM_DECODER_WRITE_STATUS_CONTINUE;
  }

  std::string_view content_;
  std::size_t at_ = 0;
  Index frames_ = 0;
  bool is_damaged_ = false, changes_ = false, has_run_out_ = false;
  std::unique_ptr<FLAC__StreamDecoder, void (*)(FLAC__StreamDecoder*)> decoder_{
      FLAC__stream_decoder_new(), FLAC__stream_decoder_delete};
};

OwnedData decode(std::string_view content) {
  Decoder decoder(content);
  const FLAC__StreamMetadata_StreamInfo& info = decoder.info;
  // A file that was written to a pipe does not give its length.
  const Index frames =
      info.total_samples > 0 ? static_cast<Index>(info.total_samples) : Decoder(content).run();
  OwnedData result =
      allocate_sound({false, decoder.bits()}, frames, static_cast<int>(info.channels),
                     static_cast<int>(info.sample_rate));
  decoder.samples = result.tensor;
  decoder.run();
  return result;
}

/// A file in memory. The encoder goes back in it to complete the header.
struct Output {
  std::string bytes;
  std::size_t at = 0;

  static FLAC__StreamEncoderWriteStatus write(const FLAC__StreamEncoder* /*encoder*/,
                                              const FLAC__byte* from, std::size_t size,
                                              std::uint32_t /*samples*/, std::uint32_t /*frame*/,
                                              void* self) try {
    auto& [bytes, at] = *static_cast<Output*>(self);
    bytes.replace(at, size, reinterpret_cast<const char*>(from), size);
    at += size;
    return FLAC__STREAM_ENCODER_WRITE_STATUS_OK;
  } catch (const std::bad_alloc&) {
    return FLAC__STREAM_ENCODER_WRITE_STATUS_FATAL_ERROR;
  }

  static FLAC__StreamEncoderSeekStatus seek(const FLAC__StreamEncoder* /*encoder*/, FLAC__uint64 at,
                                            void* self) {
    static_cast<Output*>(self)->at = at;
    return FLAC__STREAM_ENCODER_SEEK_STATUS_OK;
  }

  static FLAC__StreamEncoderTellStatus tell(const FLAC__StreamEncoder* /*encoder*/,
                                            FLAC__uint64* at, void* self) {
    *at = static_cast<Output*>(self)->at;
    return FLAC__STREAM_ENCODER_TELL_STATUS_OK;
  }
};

std::string encode(const Sound& sound) {
  Output output;
  const std::unique_ptr<FLAC__StreamEncoder, void (*)(FLAC__StreamEncoder*)> owner(
      FLAC__stream_encoder_new(), FLAC__stream_encoder_delete);
  FLAC__StreamEncoder* encoder = owner.get();
  if (encoder == nullptr) throw std::bad_alloc();
  FLAC__stream_encoder_set_channels(encoder, sound.channels());
  FLAC__stream_encoder_set_bits_per_sample(encoder, sound.format.bits);
  FLAC__stream_encoder_set_sample_rate(encoder, sound.rate);
  FLAC__stream_encoder_set_streamable_subset(encoder, 0);  // The subset lacks some rates.
  if (FLAC__stream_encoder_init_stream(encoder, Output::write, Output::seek, Output::tell, nullptr,
                                       &output) != 0) {
    throw InputError(concat("FLAC cannot hold samples of ", sound.format.bits, " bits at ",
                            sound.rate, " Hz; use .wav"));
  }
  constexpr Index piece_frames = 4096;
  std::vector<FLAC__int32> piece;
  bool is_good = true;
  for (Index done = 0; done < sound.frames() && is_good; done += piece_frames) {
    const Index count = std::min(piece_frames, sound.frames() - done);
    visit_type(sound.samples.tensor, [&]<class T>(T) {
      const T* first = sound.samples.tensor.data<T>() + done * sound.channels();
      piece.assign(first, first + count * sound.channels());
    });
    is_good = FLAC__stream_encoder_process_interleaved(encoder, piece.data(), count) != 0;
  }
  if (!is_good || FLAC__stream_encoder_finish(encoder) == 0) throw std::bad_alloc();
  return std::move(output.bytes);
}

}  // namespace
}  // namespace weft::formats

// NOLINTNEXTLINE(readability-identifier-naming): it has the library's name.
extern "C" WEFT_EXPORT const weft::formats::FlacCodec weft_codec_FLAC{weft::formats::decode,
                                                                      weft::formats::encode};
