// Short names that follow from contents.
#pragma once

#include <filesystem>
#include <string>

namespace warpline::sweep {

// 20 hexadecimal digits.
std::string digest_of(std::string_view bytes);
std::string digest_of_file(const std::filesystem::path& path);

}  // namespace warpline::sweep
