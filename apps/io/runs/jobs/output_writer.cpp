#include "runs/jobs/output_writer.hpp"

#include <weft/gather.hpp>

#include <system_error>

namespace weft::io {
namespace {

/// Lets Ctrl-C end a long write.
formats::Sink interruptible(const formats::Sink& sink) {
  return [&sink](std::string_view piece) {
    check_stop();
    sink(piece);
  };
}

}  // namespace

OutputWriter::OutputWriter(Output output, formats::FileOptions options, Communicator& ranks)
    : output_(std::move(output)),
      options_(std::move(options)),
      ranks_(ranks),
      takes_rows_(output_.format->header != nullptr && !formats::has_gzip_name(output_.path)) {
  if (ranks_.rank() == 0) file_.emplace(output_.path);
  if (file_ && output_.replaces_input && !file_->is_stream())
    original_.emplace(output_.path, *output_.format, options_);
  // Ranks cannot seek to their own rows in a pipe.
  if (takes_rows_)
    takes_rows_ = broadcast(ranks_, file_ && file_->is_stream() ? "pipe" : "").empty();
}

void OutputWriter::collect(const Data& data) {
  data_ = data;
  std::vector<Tensor*> tensors{&data_.tensor};
  std::string names;
  for (auto& [name, array] : data_.arrays) {
    tensors.push_back(&array);
    names += name + '\n';
  }
  if (has_named_arrays(output_.port.kind) && broadcast(ranks_, names) != names) {
    throw Error(concat("the ranks give different arrays for '", output_.port.name, "'"));
  }
  for (const Tensor* tensor : tensors) {
    if (tensor->is_on_device()) {
      throw Error(concat("the operation left '", output_.port.name, "' on its device"));
    }
  }
  is_spread_ = takes_rows_ && is_spread(ranks_, data_.tensor);
  if (takes_rows_) return;
  storage_.resize(tensors.size());
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    *tensors[i] = gather(ranks_, *tensors[i], storage_[i]);
  }
}

void OutputWriter::encode() {
  if (!file_ || is_spread_) return;
  const PortKind kind = output_.port.kind;
  if (has_named_arrays(kind) ? data_.arrays.empty() : !data_.tensor) {
    throw Error(concat("the operation gave no '", output_.port.name, "'"));
  }
  content_ = original_ ? original_->rewrite(kind, data_, options_)
                       : formats::encode_data(output_.path, kind, data_, options_);
}

void OutputWriter::write(Session& session, const BeforeRenaming& before_renaming) {
  if (!file_) {
    if (is_spread_) write_rows({});
    return;
  }
  file_->replace([&](const std::filesystem::path& temporary) {
    if (is_spread_) {
      write_rows(temporary);
    } else {
      formats::write_at(temporary, 0,
                        [&](const formats::Sink& sink) { content_(interruptible(sink)); });
    }
    if (before_renaming && !file_->is_stream()) before_renaming(output_.path, temporary);
  });
  session.status("wrote " + printable(output_.path.lexically_normal().string()));
}

// Rank 0 tells the others the temporary file's name, and may rename it once all have reached the
// barrier.
void OutputWriter::write_rows(const std::filesystem::path& temporary) const {
  const std::filesystem::path shared = broadcast(ranks_, temporary.string());
  const Tensor& part = data_.tensor;
  std::vector<Index> shape = part.shape();
  if (part) shape[0] = part.raw().global_shape[0];
  const std::string header = output_.format->header(part.dtype(), shape);
  try {
    if (file_) formats::write_at(shared, 0, [&](const formats::Sink& sink) { sink(header); });
    formats::write_at(
        shared, std::ssize(header) + part.raw().offset[0] * part.row_bytes(),
        [&](const formats::Sink& sink) { formats::stream_elements(part, interruptible(sink)); });
  } catch (const std::system_error& failure) {
    const bool is_unseen = failure.code() == std::errc::no_such_file_or_directory;
    throw Error(concat("cannot write ", formats::quote(output_.path), ": ",
                       failure.code().message(),
                       is_unseen ? "; choose a folder that every rank sees" : ""));
  }
  barrier(ranks_);
}

}  // namespace weft::io
