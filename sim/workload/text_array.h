// Numbers in a text file: a table as spreadsheets and numpy.savetxt write it, or JSON's nested lists.
#pragma once

#include <filesystem>
#include <vector>

#include "isa/base/types.h"

namespace warpline {

// Whether the file's name and its first bytes say that it holds numbers as text. If they leave doubt, warns and says
// no.
bool is_text_array(const std::filesystem::path& file, isa::Type type);

// The elements' bytes, row after row. Throws InputError with the line.
std::vector<u8> read_text_array(const std::filesystem::path& file, isa::Type type);

}  // namespace warpline
