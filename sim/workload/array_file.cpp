#include "sim/workload/array_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <sstream>

#include "isa/base/real_formats.h"
#include "sim/io/files.h"
#include "sim/io/interrupt.h"
#include "sim/workload/elements.h"

namespace warpline {

using isa::Type;

namespace {

Number decode_element(u64 bits, Type type) {
  if (is_integer(type)) {
    const WideInteger value = is_signed(type) ? WideInteger{sign_extend(bits, bits_of(type))} : WideInteger{bits};
    return {.real = static_cast<double>(value), .integer = value};
  }
  Number number{.real = type == Type::F64 ? std::bit_cast<double>(bits) : isa::format_of(type).decode(bits)};
  if (std::abs(number.real) < 0x1p100 && number.real == std::floor(number.real)) {
    number.integer = static_cast<WideInteger>(number.real);
  }
  return number;
}

// The header is a Python dictionary. Gives the text between the `open` and `close` that follow `key`'s colon.
std::optional<std::string> header_field(std::string header, const std::string& key, std::string_view open,
                                        const char* close) {
  std::ranges::replace(header, '"', '\'');
  std::erase(header, ' ');
  const std::string before = fmt::format("'{}':{}", key, open);
  const size_t found = header.find(before);
  if (found == std::string::npos) return std::nullopt;
  const size_t start = found + before.size(), end = header.find_first_of(close, start);
  return end == std::string::npos ? std::nullopt : std::optional(header.substr(start, end - start));
}

}  // namespace

ArrayFile::ArrayFile(std::filesystem::path path, Type type) : path_(std::move(path)), type_(type), stored_type_(type) {
  std::ifstream file = open_input(path_);
  const u64 size = std::filesystem::file_size(path_);
  const std::string ending = lower_case(path_.extension().string());
  if (ending == ".npz") fail("an .npz archive cannot be read; save one array with numpy.save");
  if (ending != ".npy") {
    if (size % bytes_of(type))
      fail(fmt::format("its {} bytes are not a whole number of {} elements", size, name_of(type)));
    count_ = size / bytes_of(type);
    return;
  }
  read_header(file);
  const u64 held = (size - data_offset_) / bytes_of(stored_type_);
  if (held < count_) fail(fmt::format("the file is truncated: it holds {} of its {} elements", held, count_));
}

void ArrayFile::read_header(std::istream& file) {
  constexpr u32 kLongestHeader = 1 << 20;
  std::array<char, 8> start{};
  file.read(start.data(), start.size());
  if (std::string_view(start.data(), 6) != "\x93NUMPY") fail("it is not a NumPy .npy file");
  if (start[6] < 1 || start[6] > 3) fail(fmt::format(".npy version {} is not supported", int{start[6]}));
  u32 length = 0;
  file.read(reinterpret_cast<char*>(&length), start[6] == 1 ? 2 : 4);
  if (length > kLongestHeader) fail("an .npy header is limited to 1 MiB");
  std::string header(length, '\0');
  if (!file.read(header.data(), length)) fail("the file is truncated inside its header");
  data_offset_ = file.tellg();

  if (header_field(header, "descr", "[", "]")) fail("a structured array cannot be read; save one field of it");
  const auto descriptor = header_field(header, "descr", "'", "'");
  const auto order = header_field(header, "fortran_order", "", ",}");
  const auto shape = header_field(header, "shape", "(", ")");
  if (!descriptor || !shape || (order != "True" && order != "False")) fail("its .npy header is damaged");
  describe_elements(*descriptor);
  count_ = 1;
  std::istringstream sizes(*shape);
  for (std::string size; std::getline(sizes, size, ',');) {
    if (size.ends_with('L')) size.pop_back();  // as Python 2 wrote it
    const std::optional<Number> number = parse_number(size);
    if (!number || !number->integer || __builtin_mul_overflow(count_, *number->integer, &count_) ||
        *number->integer < 0) {
      fail("its shape is not valid: " + quote(*shape));
    }
    if (*number->integer != 1) shape_.push_back(static_cast<u64>(*number->integer));
  }
  column_major_ = order == "True" && shape_.size() > 1;
}

void ArrayFile::describe_elements(const std::string& descriptor) {
  static const std::map<std::string, Type> types{
      {"b1", Type::U8},  {"u1", Type::U8},  {"i1", Type::S8},  {"u2", Type::U16}, {"i2", Type::S16}, {"u4", Type::U32},
      {"i4", Type::S32}, {"u8", Type::U64}, {"i8", Type::S64}, {"f2", Type::F16}, {"f4", Type::F32}, {"f8", Type::F64}};
  const auto found = types.find(descriptor.substr(descriptor.find_first_of("<>|=") == 0));
  if (found == types.end())
    fail(fmt::format("its type {} is not supported: only integers and reals of up to 64 bits are", quote(descriptor)));
  stored_type_ = found->second;
  big_endian_ = descriptor.starts_with('>');
}

u64 ArrayFile::row_major_index(u64 stored_index) const {
  if (!column_major_) return stored_index;
  u64 index = 0;
  for (const u64 size : shape_) {
    index = index * size + stored_index % size;
    stored_index /= size;
  }
  return index;
}

void ArrayFile::read_into(std::span<u8> bytes) const {
  constexpr u64 kChunkElements = 1 << 16;
  std::ifstream file = open_input(path_);
  file.seekg(static_cast<std::streamoff>(data_offset_));
  const u64 stored_size = bytes_of(stored_type_), size = bytes_of(type_);
  const bool as_stored = stored_type_ == type_ && !big_endian_ && !column_major_;
  std::vector<u8> chunk(as_stored ? 0 : kChunkElements * stored_size);
  for (u64 first = 0; first < count_; first += kChunkElements) {
    throw_if_interrupted();
    const u64 count = std::min(kChunkElements, count_ - first);
    u8* const data = as_stored ? &bytes[first * size] : chunk.data();
    if (!file.read(reinterpret_cast<char*>(data), static_cast<std::streamsize>(count * stored_size)))
      fail("the file is truncated");
    for (u64 i = 0; i < count && !as_stored; ++i) {
      u8* const element = data + i * stored_size;
      if (big_endian_) std::reverse(element, element + stored_size);
      u64 bits = 0;
      std::memcpy(&bits, element, stored_size);
      const u64 index = row_major_index(first + i);
      try {
        if (stored_type_ != type_) bits = encode_number(decode_element(bits, stored_type_), type_);
      } catch (const InputError& error) {
        fail(fmt::format("it holds {}, and element {} does not convert: {}", name_of(stored_type_), index,
                         error.what()));
      }
      std::memcpy(&bytes[index * size], &bits, size);
    }
  }
}

void ArrayFile::fail(std::string_view message) const {
  throw InputError(fmt::format("'{}': {}", path_.string(), message));
}

}  // namespace warpline
