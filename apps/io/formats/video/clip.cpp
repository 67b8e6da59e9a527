#include "formats/video/clip.hpp"

#include <algorithm>
#include <array>
#include <future>
#include <set>

#include "files/stop.hpp"
#include "formats/codec_module.hpp"
#include "formats/data_file.hpp"
#include "formats/video/channel.hpp"
#include "formats/video/sequence.hpp"
#include "formats/video/video.hpp"

namespace weft::formats {
namespace {

const CodecModule ffmpeg_module("Video", "avformat", "libavformat-dev (and libswscale-dev)");

constexpr std::array video_extensions{".mp4", ".m4v",  ".mov", ".mkv", ".webm", ".avi",
                                      ".mpg", ".mpeg", ".ts",  ".mts", ".m2ts", ".mxf",
                                      ".ogv", ".wmv",  ".flv", ".y4m", ".3gp",  ".vob"};

/// Runs a task on a thread of its own, and closes the channel when either side is done.
template <class T>
class ChannelThread {
 public:
  explicit ChannelThread(std::function<void(Channel<T>&)> task)
      : done_(std::async(std::launch::async, [this, task = std::move(task)] {
          const std::unique_ptr<Channel<T>, Close> closing(&channel);
          task(channel);
        })) {}
  ChannelThread(const ChannelThread&) = delete;
  ChannelThread& operator=(const ChannelThread&) = delete;
  ~ChannelThread() { channel.close(); }

  /// Waits for the task, and throws what it has thrown.
  void join() {
    channel.close();
    if (done_.valid()) done_.get();
  }

  Channel<T> channel;

 private:
  struct Close {
    void operator()(Channel<T>* own) const { own->close(); }
  };

  std::future<void> done_;
};

class ReaderAhead final : public ClipReader {
 public:
  /// `prefix` goes before the messages of the reader's errors and notes.
  ReaderAhead(std::shared_ptr<ClipReader> reader, const std::string& prefix)
      : thread_([reader, prefix](Channel<Frame>& frames) {
          while (auto frame = prefixing_errors(prefix, [&] { return reader->next(); })) {
            if (!frames.send(std::move(*frame))) return;
          }
        }) {
    fps = reader->fps;
    expected_frames = reader->expected_frames;
  }

  std::optional<Frame> next() override {
    std::optional<Frame> frame = thread_.channel.receive();
    if (!frame) thread_.join();
    return frame;
  }

 private:
  ChannelThread<Frame> thread_;
};

struct Edited {
  KeptData picture;
  Frame original;
};

struct Written {
  Index frames = 0;
  std::exception_ptr cut{};  ///< Why there are no more frames.
};

/// Calls write(frame) on another thread. A frame that it refuses ends the clip.
Written write_behind(const std::function<void(const FrameSink&)>& produce,
                     const std::function<void(const Edited&)>& write) {
  Written written;
  ChannelThread<Edited> thread([&](Channel<Edited>& frames) {
    for (; const std::optional<Edited> frame = frames.receive(); ++written.frames) write(*frame);
  });
  try {
    produce([&](KeptData picture, Frame original) {
      if (!thread.channel.send({std::move(picture), std::move(original)}))
        throw Error("the clip's writer has failed");  // join() gives the cause.
    });
  } catch (...) {
    written.cut = std::current_exception();
  }
  const io::GracePeriod grace(io::GracePeriod::Length::unlimited);
  try {
    thread.join();
  } catch (const InputError&) {
    written.cut = std::current_exception();
  }
  return written;
}

std::string cut_short(const std::filesystem::path& path, Index frames) {
  return concat("the clip is cut short: ", quote(path), " has its first ",
                frames == 1 ? "frame" : concat(frames, " frames"));
}

Index write_sequence(const ClipRequest& request, const SequenceName& name,
                     const std::function<void(const FrameSink&)>& produce) {
  std::vector<std::string> notes;
  Index last = 0;
  FileOptions options = request.options;
  options.note = [&](const std::string& note) {
    if (notes.empty()) notes.push_back(note);  // The other files would repeat it.
  };
  const Written written = write_behind(produce, [&](const Edited& frame) {
    const std::filesystem::path file = name.file(last = frame.original.number);
    OutputFile(file).write(encode_data(file, PortKind::image, frame.picture, options));
  });
  std::ranges::for_each(notes, request.options.note);
  if (written.cut && written.frames > 0) request.warn(cut_short(request.path, written.frames));
  if (written.cut) std::rethrow_exception(written.cut);
  if (std::error_code ignored; std::filesystem::exists(name.file(last + 1), ignored))
    request.warn(concat(quote(name.file(last + 1)), " was there before, and is not of this clip"));
  return written.frames;
}

std::string write_prefix(const ClipRequest& request) {
  return concat("cannot write ", quote(request.path), ": ");
}

Index write_video(const ClipRequest& request,
                  const std::function<void(const FrameSink&)>& produce) {
  const std::filesystem::path& path = request.path;
  const std::string prefix = write_prefix(request);
  const OutputFile output(path);
  Written written;
  output.replace([&](const std::filesystem::path& temporary) {
    const auto writer =
        prefixing_errors(prefix, [&] { return video_codec().create(request, temporary); });
    written = write_behind(produce, [&](const Edited& frame) {
      prefixing_errors(prefix, [&] { writer->write(frame.picture.tensor, frame.original); });
    });
    if (written.frames == 0 && written.cut) std::rethrow_exception(written.cut);
    if (written.frames == 0) throw InputError(prefix + "the clip has no frames");
    const io::GracePeriod grace(io::GracePeriod::Length::unlimited);
    prefixing_errors(prefix, [&] { writer->finish(request.is_whole && !written.cut); });
    if (!written.cut && request.before_renaming && !output.is_stream())
      request.before_renaming(path, temporary);
    if (!written.cut || !std::filesystem::is_regular_file(path)) return;

    std::filesystem::path partial = real_path(path);
    partial.replace_extension(".partial" + path.extension().string());
    OutputFile(partial).replace(
        [&](const std::filesystem::path& other) { std::filesystem::rename(temporary, other); });
    request.warn(concat(cut_short(partial.filename(), written.frames), ", and ", quote(path),
                        " is as it was"));
    std::rethrow_exception(written.cut);
  });
  if (!written.cut) return written.frames;
  request.warn(cut_short(path, written.frames));
  std::rethrow_exception(written.cut);
}

/// Two patterns, such as %d and %04d, can name the same files.
void refuse_to_replace_inputs(const ClipRequest& request) {
  const auto files_of = [](const std::filesystem::path& path) {
    std::set files{real_path(path)};
    if (const auto name = is_video_name(path) ? std::nullopt : SequenceName::parse(path)) {
      for (const Index number : name->numbers()) files.insert(real_path(name->file(number)));
    }
    return files;
  };
  const auto outputs = files_of(request.path);
  for (const std::filesystem::path& input : request.inputs) {
    if (!input.empty() && std::ranges::any_of(files_of(input), [&](const auto& file) {
          return outputs.contains(file);
        })) {
      throw InputError(concat("the output would replace ", quote(input),
                              " while it is read; write to another file"));
    }
  }
}

}  // namespace

const VideoCodec& video_codec() { return ffmpeg_module.load<VideoCodec>(); }

bool is_video_name(const std::filesystem::path& path) {
  return std::ranges::count(video_extensions, lower_case(path.extension().string())) > 0;
}

bool is_sequence_name(const std::filesystem::path& path) {
  std::error_code ignored;
  return !is_video_name(path) && SequenceName::parse(path) &&
         !std::filesystem::exists(path, ignored);
}

std::unique_ptr<ClipReader> open_clip(const std::filesystem::path& path, PortKind kind,
                                      const FileOptions& options, bool allows_url) {
  if (is_sequence_name(path))
    return std::make_unique<ReaderAhead>(open_sequence(path, kind, options), "");
  const std::string prefix = concat("cannot read ", quote(path), ": ");
  if (kind == PortKind::mask && !options.labels.empty())
    throw InputError(prefix + "a video keeps no exact labels; give numbered PNG files to --label");
  const bool is_url = allows_url && path.native().find("://") != std::string::npos;
  const auto& codec = video_codec();
  return std::make_unique<ReaderAhead>(
      prefixing_errors(
          prefix,
          [&] { return codec.open((is_url ? "" : "file:") + path.string(), options.threads); }),
      prefix);
}

void check_clip(const ClipRequest& request) {
  refuse_to_replace_inputs(request);
  if (is_video_name(request.path)) {
    const OutputFile write_check(request.path);
    const auto& codec = video_codec();
    prefixing_errors(write_prefix(request), [&] { codec.create(request, {}); });
    return;
  }
  const std::optional<SequenceName> name = SequenceName::parse(request.path);
  if (!name) {
    throw InputError(write_prefix(request) +
                     "the result is a clip; name a video (.mp4, .mov, .mkv, .webm or .avi), or "
                     "numbered pictures such as frames/%04d.png");
  }
  output_format(request.path, {{PortKind::image}});
  const OutputFile write_check(name->file(1));
}

Index write_clip(const ClipRequest& request, const std::function<void(const FrameSink&)>& produce) {
  check_clip(request);
  const std::optional<SequenceName> name = SequenceName::parse(request.path);
  return name && !is_video_name(request.path) ? write_sequence(request, *name, produce)
                                              : write_video(request, produce);
}

}  // namespace weft::formats
