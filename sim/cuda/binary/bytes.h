// Bounds-checked reading of a binary format.
#pragma once

#include <cstring>

#include "isa/base/errors.h"
#include "isa/base/lanes.h"

namespace warpline::cuda {

inline std::string_view slice(std::string_view bytes, u64 at, u64 count) {
  if (at > bytes.size() || count > bytes.size() - at) throw InputError("the program is damaged or cut short");
  return bytes.substr(at, count);
}

template <class Record>
Record record_at(std::string_view bytes, u64 at) {
  Record record;
  slice(bytes, at, sizeof record).copy(reinterpret_cast<char*>(&record), sizeof record);
  return record;
}

inline std::string_view until_zero(std::string_view bytes) { return bytes.substr(0, bytes.find('\0')); }

}  // namespace warpline::cuda
