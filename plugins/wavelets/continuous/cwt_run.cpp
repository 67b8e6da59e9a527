#include <wavelets/continuous/cwt_run.hpp>

#include <wavelets/arrays/slabs.hpp>

namespace weft::wavelets::continuous {
namespace {

/// The results in a piece. Fewer are taken if they need a buffer in host memory.
constexpr Index results_in_place = 1 << 25;
constexpr Index results_in_buffer = 1 << 23;

std::vector<int> signal_axes(const Tensor& input, int axis) {
  return input.is_complex() ? std::vector{axis, input.ndim()} : std::vector{axis};
}

/// A copy of each row of a matrix to the same row of another.
std::vector<Transfer> row_transfers(const Tensor& from, const Tensor& to) {
  std::vector<Transfer> transfers(from.shape(0));
  for (Index row = 0; Transfer & transfer : transfers) {
    transfer = {to.rows(row, 1).bytes(), from.rows(row, 1).bytes(), from.row_bytes()};
    ++row;
  }
  return transfers;
}

/// The mean of the finite numbers along the only axis.
double mean_of(const Tensor& line) {
  return visit_type(line, [&]<class T>(T) {
    double sum = 0;
    Index count = 0;
    const T* const values = line.data<T>();
    for (Index i = 0, step = line.stride(0), size = line.size(); i < size; ++i) {
      const auto value = static_cast<double>(values[i * step]);
      if (!std::isfinite(value)) continue;
      sum += value;
      ++count;
    }
    return sum / static_cast<double>(greater<Index>(count, 1));
  });
}

std::complex<double> mean_of_signal(const Tensor& signal) {
  if (signal.ndim() == 1) return mean_of(signal);
  return {mean_of(column_of(signal, 0)), mean_of(column_of(signal, 1))};
}

/// Coefficients as a matrix, with a row for each scale.
Tensor flat_rows(const Tensor& dense, const Setup& setup) {
  return {
      dense.bytes(), dense.dtype(), {dense.shape(0), setup.outer * setup.columns() * setup.inner}};
}

}  // namespace

CwtRun::CwtRun(Kernels& kernels, const Setup& setup, const Request& request)
    : kernels_(kernels),
      setup_(setup),
      request_(request),
      signals_(request.input.as_real(), signal_axes(request.input, setup.axis)),
      pieces_(setup, ceil_div(std::ssize(setup.scales), request.ranks),
              writes_in_place() ? results_in_place : results_in_buffer),
      filters_(kernels, setup,
               std::span(setup.scales).subspan(request.rows.begin, request.rows.size())) {
  if (request.keeping != Keeping::nothing) {
    coefficients_ = allocate_rows(
        kernels, request.keeping == Keeping::on_device ? Storage::output : Storage::host_output,
        setup.dtype(), setup.shape(), request.rows);
  }
  const Shape samples{pieces_.most_needed()};
  samples_ = kernels.allocate(Storage::scratch, setup.complex_dtype(), samples);
  host_samples_ = kernels.is_host()
                      ? samples_
                      : kernels.allocate(Storage::host_scratch, setup.complex_dtype(), samples);
  const Shape results{request.rows.size(), pieces_.most_elements()};
  if (!writes_in_place()) results_ = kernels.allocate(Storage::scratch, setup.dtype(), results);
  if (!kernels.is_host() && request.keeping == Keeping::nothing)
    host_results_ = kernels.allocate(Storage::host_scratch, setup.dtype(), results);
  if (request.draws && !kernels.is_dry_run())
    power_.emplace(setup, request.rows.size(), greater(request.largest, 1e-300));
}

Tensor CwtRun::place_of(const Piece& piece) const {
  return flat_rows(coefficients_.view, setup_)
      .slice(1, piece.elements.begin, piece.elements.size());
}

void CwtRun::step() {
  if (done_ == pieces_.count()) return;
  const Piece piece = pieces_[done_++];
  if (piece.columns.empty() || request_.rows.empty()) return;
  const std::vector<Gap> gaps = kernels_.is_dry_run() ? std::vector<Gap>() : load(piece);
  const Tensor results =
      writes_in_place() ? place_of(piece) : results_.view.slice(1, 0, piece.elements.size());
  const Stretch stretch{.signals = piece.signals.size(),
                        .samples = piece.samples.size(),
                        .input = samples_.view.bytes(),
                        .held = piece.needed.shifted(-piece.samples.begin),
                        .first = piece.columns.begin * setup_.step - piece.samples.begin,
                        .step = setup_.step,
                        .columns = piece.columns.size(),
                        .output = results.bytes(),
                        .filter_stride = results.stride(0),
                        .inner = setup_.inner,
                        .is_complex = setup_.is_complex};
  filters_.apply(stretch);
  if (kernels_.is_dry_run() || request_.keeping == Keeping::on_device) return;
  const Tensor on_host = kernels_.is_host() ? results : bring_to_host(piece, results);
  if (!gaps.empty()) mark_gaps(gaps, piece, stretch, on_host);
  if (power_) power_->add(kernels_, piece, on_host);
}

// A NaN would spread over all of its block, so the transform gets a zero in its place.
std::vector<CwtRun::Gap> CwtRun::load(const Piece& piece) {
  const Index length = piece.needed.size();
  const Tensor all(host_samples_.view.bytes(), setup_.real_dtype,
                   {piece.signals.size(), length, 2});
  std::memset(all.bytes(), 0, all.shape(0) * all.row_bytes());
  means_.resize(piece.signals.size());
  std::vector<Gap> gaps;
  for (Index signal = 0; signal < piece.signals.size(); ++signal) {
    const Tensor whole = signals_[piece.signals.begin + signal];
    if (setup_.removes_mean && piece.samples.begin == 0) means_[signal] = mean_of_signal(whole);
    const Tensor from = whole.slice(0, piece.needed.begin, length);
    const Shape strides = request_.input.is_complex() ? Shape{2, 1} : Shape{2};
    const Tensor to(all.rows(signal, 1).bytes(), all.dtype(), from.shape(), strides);
    convert(kernels_, from, to);
    visit_float_type(to.dtype(), [&]<class T>(T) {
      T* sample = to.data<T>();
      const std::complex<double> mean = means_[signal];
      for (Index n = piece.needed.begin; n < piece.needed.end; ++n, sample += 2) {
        sample[0] = static_cast<T>(sample[0] - mean.real());
        sample[1] = static_cast<T>(sample[1] - mean.imag());
        if (std::isfinite(sample[0]) && std::isfinite(sample[1])) continue;
        sample[0] = sample[1] = 0;
        if (gaps.empty() || gaps.back().signal != signal || gaps.back().samples.end != n)
          gaps.push_back({signal, {n, n}});
        ++gaps.back().samples.end;
      }
    });
  }
  if (!kernels_.is_host()) {
    const Stopwatch stopwatch;
    kernels_.upload(samples_.view.bytes(), all.bytes(), all.shape(0) * all.row_bytes());
    kernels_.transfer_seconds += stopwatch.seconds();
  }
  return gaps;
}

Tensor CwtRun::bring_to_host(const Piece& piece, const Tensor& results) {
  const Tensor on_host = request_.keeping == Keeping::on_host
                             ? place_of(piece)
                             : host_results_.view.slice(1, 0, piece.elements.size());
  kernels_.wait();
  const Stopwatch stopwatch;
  kernels_.download_all(row_transfers(results, on_host));
  kernels_.transfer_seconds += stopwatch.seconds();
  return on_host;
}

void CwtRun::mark_gaps(const std::vector<Gap>& gaps, const Piece& piece, const Stretch& stretch,
                       const Tensor& results) const {
  const Index parts = setup_.is_complex ? 2 : 1;
  kernels_.on_host(results.shape(0), [&](Index row) {
    const Interval delays = setup_.method->delays(setup_.scales[request_.rows.begin + row].scale);
    visit_float_type(setup_.real_dtype, [&]<class T>(T) {
      T* const values = results.rows(row, 1).as_real().data<T>();
      Index signal = 0;
      Index marked = 0;  // The signal's columns before this one need no more marks.
      for (const Gap& gap : gaps) {
        if (std::exchange(signal, gap.signal) != gap.signal) marked = 0;
        const Interval reached{gap.samples.begin + delays.begin, gap.samples.end - 1 + delays.end};
        const Interval columns = stretch.columns_in(reached.shifted(-piece.samples.begin));
        for (marked = greater(marked, columns.begin); marked < columns.end; ++marked) {
          std::fill_n(values + parts * stretch.place(0, signal, marked), parts,
                      std::numeric_limits<T>::quiet_NaN());
        }
      }
    });
  });
}

// A block of the host's must not be written again once it has been published.
DeviceTensor CwtRun::coefficients() const {
  if (request_.keeping == Keeping::nothing) return {};
  const bool is_on_device = request_.keeping == Keeping::on_device;
  if (done_ == pieces_.count()) {
    return {is_on_device ? coefficients_.view.on(kernels_.device()) : coefficients_.view,
            coefficients_.storage};
  }
  DeviceTensor copy =
      allocate_like(kernels_, Storage::host_output, coefficients_.view, setup_.dtype());
  if (copy.view.size() == 0) return copy;
  std::memset(copy.view.bytes(), 0, copy.storage->size());
  const Tensor finished =
      flat_rows(coefficients_.view, setup_).slice(1, 0, pieces_[done_].elements.begin);
  const std::vector<Transfer> transfers = row_transfers(finished, flat_rows(copy.view, setup_));
  if (is_on_device) {
    kernels_.download_all(transfers);
  } else {
    for (const auto& [to, from, bytes] : transfers) std::memcpy(to, from, bytes);
  }
  return copy;
}

}  // namespace weft::wavelets::continuous
