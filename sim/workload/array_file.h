// A file of elements: NumPy's .npy, or else raw and little-endian.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "isa/base/types.h"

namespace warpline {

class ArrayFile {
 public:
  // Reads only the header. Elements will be converted to `type`.
  ArrayFile(std::filesystem::path path, isa::Type type);

  u64 count() const { return count_; }
  // In row-major order. A real is rounded to a narrower real; any other value that `type` cannot hold is refused.
  void read_into(std::span<u8> bytes) const;

 private:
  void read_header(std::istream& file);
  void describe_elements(const std::string& descriptor);
  u64 row_major_index(u64 stored_index) const;
  [[noreturn]] void fail(std::string_view message) const;

  std::filesystem::path path_;
  isa::Type type_, stored_type_;
  bool big_endian_ = false, column_major_ = false;
  std::vector<u64> shape_;
  u64 count_ = 0, data_offset_ = 0;
};

}  // namespace warpline
