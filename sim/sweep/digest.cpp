#include "sim/sweep/digest.h"

#include <fmt/format.h>

#include <boost/uuid/name_generator_sha1.hpp>

#include "sim/io/files.h"
#include "sim/io/interrupt.h"

namespace warpline::sweep {

std::string digest_of(std::string_view bytes) {
  const boost::uuids::uuid id = boost::uuids::name_generator_sha1(boost::uuids::uuid{})(bytes.data(), bytes.size());
  return fmt::format("{:02x}", fmt::join(id.begin(), id.begin() + 10, ""));
}

std::string digest_of_file(const std::filesystem::path& path) {
  std::ifstream file = open_input(path);
  std::string piece(1 << 16, '\0'), digests;
  while (file.read(piece.data(), std::ssize(piece)).gcount() > 0) {
    throw_if_interrupted();
    // Each point digests the executable, which SHA-1 would take longer over than a small kernel takes to run.
    digests += fmt::format("{:x} ", std::hash<std::string_view>{}({piece.data(), static_cast<size_t>(file.gcount())}));
  }
  return digest_of(digests);
}

}  // namespace warpline::sweep
