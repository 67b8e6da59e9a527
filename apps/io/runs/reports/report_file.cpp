#include "runs/reports/report_file.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <iostream>
#include <utility>

#include "formats/json/json.hpp"
#include "runs/reports/report_table.hpp"

namespace weft::io {
namespace {

[[noreturn]] void fail_to_spool() {
  throw Error(concat("cannot keep the report in a temporary file: ", std::strerror(errno)));
}

}  // namespace

ReportFile::ReportFile(const RunControls& controls, Options options, std::string only)
    : options_(std::move(options)) {
  if (controls.report_file) file_.emplace(*controls.report_file);
  if (!only.empty()) {
    only_ = {.operation = std::move(only), .options = options_};
    return;
  }
  spool_.reset(std::tmpfile());
  if (!spool_) fail_to_spool();
}

ReportFile::Piece ReportFile::spool(Index item, const Options& table) {
  std::string text;
  for (const char letter : '\n' + formats::format_indented(table))
    text += letter == '\n' ? std::string_view("\n    ") : std::string_view(&letter, 1);
  text.resize(text.rfind('}') + 1);
  if (std::fwrite(text.data(), 1, text.size(), spool_.get()) != text.size()) fail_to_spool();
  return {item, std::exchange(spool_size_, spool_size_ + std::ssize(text)), std::ssize(text)};
}

void ReportFile::add(Index item, const Report& report) {
  const std::scoped_lock lock(mutex_);
  if (only_) {
    if (!report.operation.empty()) only_ = report;
    return;
  }
  if (report.status != Status::up_to_date) seconds_ += report.seconds;
  runs_.push_back(spool(item, table_of(report)));
  for (const InputRecord& input : report.inputs) {
    if (listed_inputs_.insert(std::hash<std::string>()(input.path)).second)
      inputs_.push_back(spool(item, table_of(input)));
  }
}

void ReportFile::write_pieces(std::vector<Piece>& pieces, const formats::Sink& sink) {
  std::ranges::sort(pieces, {},
                    [](const Piece& piece) { return std::pair(piece.item, piece.offset); });
  std::string text = "[";
  for (const Piece& piece : pieces) {
    if (&piece != pieces.data()) text += ',';
    text.resize(text.size() + piece.size);
    if (std::fseek(spool_.get(), piece.offset, SEEK_SET) != 0 ||
        std::fread(&text[text.size() - piece.size], piece.size, 1, spool_.get()) != 1)
      fail_to_spool();
    if (text.size() > 1 << 16) sink(std::exchange(text, ""));
  }
  sink(text + "\n  ]");
}

void ReportFile::write_list(Options head, const formats::Sink& sink) {
  head.insert(head.end(), {{"seconds", seconds_}, {"options", options_}});
  const std::string start = formats::format_indented(head);
  sink(start.substr(0, start.rfind("\n}")) + ",\n  \"inputs\": ");
  write_pieces(inputs_, sink);
  sink(",\n  \"runs\": ");
  write_pieces(runs_, sink);
  sink("\n}\n");
}

void ReportFile::write(Status status, const std::string& error, double fraction) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(is_written_, true)) return;
  const auto content = [&](const formats::Sink& sink) {
    if (!only_) {
      Options head{{"version", WEFT_VERSION}, {"status", word_for(status)}};
      if (!error.empty()) head.emplace_back("error", error);
      head.emplace_back("fraction", fraction);
      write_list(std::move(head), sink);
      return;
    }
    if (status != Status::done && status != Status::planned) {
      only_->status = status;
      only_->error = error;
      if (only_->backend.empty()) only_->fraction = fraction;
    }
    sink(to_json(*only_));
  };
  if (file_) {
    file_->write(content);
  } else {
    content([](std::string_view piece) { std::cout << piece << std::flush; });
  }
}

}  // namespace weft::io
