// The JSON that --report writes, whether the run ends well or not.
#pragma once

#include <weft/io/report.hpp>

#include <cstdio>
#include <memory>
#include <mutex>
#include <unordered_set>

#include "files/files.hpp"
#include "runs/options/run_controls.hpp"

namespace weft::io {

class ReportFile {
 public:
  /// `options` are those of the whole run. A run of one operation gives its name as `only`, and
  /// gets no list of runs. Throws InputError if the file cannot be written.
  ReportFile(const RunControls& controls, Options options, std::string only);

  /// The runs are listed in the order of their items.
  void add(Index item, const Report& report);

  /// Only the first call writes. Any thread may call it.
  void write(Status status, const std::string& error, double fraction);

 private:
  /// A text in the spool.
  struct Piece {
    Index item, offset, size;
  };

  Piece spool(Index item, const Options& table);
  void write_pieces(std::vector<Piece>& pieces, const formats::Sink& sink);
  void write_list(Options head, const formats::Sink& sink);

  std::mutex mutex_;
  std::optional<formats::OutputFile> file_;  // Unset for stdout.
  Options options_;
  std::optional<Report> only_;
  bool is_written_ = false;
  double seconds_ = 0;
  // The runs wait in a temporary file, so that a large batch takes little memory.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> spool_{nullptr, std::fclose};
  Index spool_size_ = 0;
  std::vector<Piece> runs_, inputs_;
  std::unordered_set<std::size_t> listed_inputs_;  // Hashes of their paths.
};

}  // namespace weft::io
