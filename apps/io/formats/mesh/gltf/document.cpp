#include "formats/mesh/gltf/document.hpp"

#include <boost/beast/core/detail/base64.hpp>

#include <cmath>
#include <cstring>

#include "formats/json/json.hpp"
#include "formats/mesh/mesh_file.hpp"

namespace weft::formats {
namespace {

std::string from_data_uri(std::string_view uri) {
  uri.remove_prefix(uri.find(',') + 1);
  std::string bytes(uri.size(), '\0');
  bytes.resize(boost::beast::detail::base64::decode(bytes.data(), uri.data(), uri.size()).first);
  return bytes;
}

/// The file that a URI names. A glTF file may come from anyone, so it must lie in or below
/// `folder`.
std::filesystem::path file_beside(const std::filesystem::path& folder, std::string_view uri) {
  std::string name;
  for (std::size_t i = 0; i < uri.size(); ++i) {
    const std::string_view digits = uri.substr(i + 1, 2);
    const bool is_escape = uri[i] == '%' && digits.size() == 2 &&
                           digits.find_first_not_of("0123456789ABCDEFabcdef") == std::string::npos;
    name += is_escape ? from_hex(digits)[0] : uri[i];
    if (is_escape) i += 2;
  }
  const std::filesystem::path path = std::filesystem::path(name).lexically_normal();
  if (path.empty() || path.is_absolute() || *path.begin() == ".." ||
      uri.find(":/") != std::string::npos || name.find('\0') != std::string::npos) {
    throw Error(concat("its buffer ", excerpt(uri),
                       " is not a file in its own folder; put it there, or export a .glb file"));
  }
  if (!std::filesystem::is_regular_file(folder / path))
    throw Error(concat("its buffer ", excerpt(name), " is missing; put that file beside it"));
  return folder / path;
}

}  // namespace

GltfItem GltfItem::operator[](const char* name) const {
  if (!*this) return {nullptr, name};
  const auto* table = value_->get_if<Options>();
  if (table == nullptr) refuse();
  const auto found = std::ranges::find(*table, name, &Options::value_type::first);
  return {found != table->end() ? &found->second : nullptr, name};
}

GltfItem GltfItem::at(std::size_t index) const {
  const auto* list = *this ? value_->get_if<Value::List>() : nullptr;
  if (list == nullptr || index >= list->size()) refuse();
  return {&(*list)[index], name_};
}

std::vector<GltfItem> GltfItem::items() const {
  std::vector<GltfItem> all;
  if (!*this) return all;
  if (value_->type() != ValueType::list) refuse();
  for (const Value& item : value_->get<Value::List>()) all.emplace_back(&item, name_);
  return all;
}

const std::string& GltfItem::text() const {
  if (!is_text()) refuse();
  return value_->get<std::string>();
}

double GltfItem::real() const {
  if (*this && value_->type() == ValueType::real) return value_->get<double>();
  if (!*this || value_->type() != ValueType::integer) refuse();
  return static_cast<double>(value_->get<Index>());
}

std::size_t GltfItem::count() const {
  const double number = real();
  if (number < 0 || number > 0x1p40 || number != std::floor(number)) refuse();
  return static_cast<std::size_t>(number);
}

std::vector<double> GltfItem::reals_or(std::vector<double> usual) const {
  for (std::size_t i = 0; i < usual.size() && *this; ++i) usual[i] = at(i).real();
  return usual;
}

void GltfItem::refuse() const {
  throw Error(concat("its description is damaged at '", name_, "'; export it again"));
}

GltfDocument::GltfDocument(std::string_view json, std::string_view binary,
                           std::filesystem::path folder)
    : binary_(binary), folder_(std::move(folder)) {
  try {
    root_ = parse_attributes(json);
  } catch (const Error&) {
    throw Error("its JSON is damaged or truncated; copy or export it again");
  }
}

std::string_view GltfDocument::buffer(std::size_t index) {
  if (const auto found = buffers_.find(index); found != buffers_.end()) return found->second.bytes;
  const GltfItem description = (*this)["buffers"].at(index);
  const GltfItem uri = description["uri"];
  Content& content = buffers_[index];
  if (!uri && index == 0 && !binary_.empty()) {
    content.bytes = binary_;
  } else if (uri.text().starts_with("data:")) {
    content = own(from_data_uri(uri.text()));
  } else {
    content = map_file(file_beside(folder_, uri.text()), Paging::on_demand);
  }
  if (content.bytes.size() < description["byteLength"].count())
    throw Error("one of its buffers is truncated; copy or export it again");
  return content.bytes;
}

std::string_view GltfDocument::view(const GltfItem& index) {
  const GltfItem description = (*this)["bufferViews"].at(index.count());
  const std::string_view all = buffer(description["buffer"].count());
  const std::size_t offset = description["byteOffset"].count_or(0);
  if (offset + description["byteLength"].count() > all.size()) description.refuse();
  return all.substr(offset, description["byteLength"].count());
}

std::vector<double> GltfDocument::stored(const GltfItem& place, const GltfItem& kind,
                                         std::size_t count, std::size_t width) {
  static const std::map<std::size_t, weft_dtype> types{
      {5120, dtype_of<std::int8_t>()},  {5121, dtype_of<std::uint8_t>()},
      {5122, dtype_of<std::int16_t>()}, {5123, dtype_of<std::uint16_t>()},
      {5124, dtype_of<std::int32_t>()}, {5125, dtype_of<std::uint32_t>()},
      {5126, dtype_of<float>()}};
  const auto type = types.find(kind["componentType"].count());
  if (type == types.end()) kind["componentType"].refuse();
  const bool is_normalized = kind["normalized"].is_true();
  const std::string_view bytes = view(place["bufferView"]);
  const std::size_t offset = place["byteOffset"].count_or(0);
  const std::size_t size = width * type->second.bits / 8;
  const GltfItem step = (*this)["bufferViews"].at(place["bufferView"].count())["byteStride"];
  const std::size_t stride = std::max(size, step.count_or(0));
  if (count == 0 || offset + size > bytes.size() ||
      count - 1 > (bytes.size() - offset - size) / stride)
    place.refuse();
  std::vector<double> values(count * width);
  visit_type(Tensor(bytes.data(), type->second, {1}), [&]<class T>(T value) {
    constexpr auto one = static_cast<double>(std::numeric_limits<T>::max());
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::memcpy(&value, &bytes[offset + i / width * stride + i % width * sizeof(T)], sizeof(T));
      values[i] = is_normalized && std::is_integral_v<T> ? std::max(value / one, -1.0) : value;
    }
  });
  return values;
}

std::vector<double> GltfDocument::numbers(const GltfItem& index, std::size_t width) {
  const GltfItem accessor = (*this)["accessors"].at(index.count());
  if (accessor["type"].text() != (width == 1 ? "SCALAR" : concat("VEC", width))) accessor.refuse();
  const std::size_t count = accessor["count"].count();
  require_memory(static_cast<Index>(count * width * sizeof(double)));
  std::vector<double> values = accessor["bufferView"] && count > 0
                                   ? stored(accessor, accessor, count, width)
                                   : std::vector<double>(count * width);
  if (const GltfItem sparse = accessor["sparse"]) {
    const std::size_t changes = sparse["count"].count();
    const std::vector<double> places = stored(sparse["indices"], sparse["indices"], changes, 1);
    const std::vector<double> changed = stored(sparse["values"], accessor, changes, width);
    for (std::size_t i = 0; i < changes; ++i) {
      if (!is_index_below(places[i], count)) sparse.refuse();
      std::copy_n(&changed[i * width], width, &values[static_cast<std::size_t>(places[i]) * width]);
    }
  }
  return values;
}

}  // namespace weft::formats
