#include "sim/cuda/server/opencl_build.h"

#include <boost/program_options/parsers.hpp>
#include <cstring>

#include "sim/cuda/binary/ptxas_options.h"
#include "sim/cuda/opencl/binary.h"
#include "sim/io/files.h"
#include "sim/source/opencl.h"

namespace warpline::cuda {
namespace {

struct BuildOptions {
  CommandLine clang;
  std::string ptxas;
  std::vector<std::string> not_modelled;
};

BuildOptions read_options(const std::string& text, const std::filesystem::path& folder) {
  BuildOptions options{.clang = {"-DWARPLINE_HAS_FIRST_ITEM", "-I", folder}};
  std::vector<std::string> words;
  try {
    words = boost::program_options::split_unix(text, " \t\r\n");
  } catch (const std::runtime_error&) {
    throw InputError("invalid build options " + quote(text));
  }
  for (size_t i = 0; i < words.size(); ++i) {
    std::string word = words[i];
    if ((word == "-D" || word == "-I" || word == "-U") && i + 1 < words.size()) word += words[++i];
    if (word.starts_with("-I")) {
      options.clang.insert(options.clang.end(), {"-I", folder / word.substr(2)});
    } else if (word.starts_with("-cl-nv-maxrregcount=") || word.starts_with("-cl-nv-dlcm=")) {
      options.ptxas += ' ' + word.substr(std::strlen("-cl-nv"));
    } else if (word == "-cl-opt-disable" || (word.starts_with("-cl-nv-") && word != "-cl-nv-verbose")) {
      options.not_modelled.push_back(word);
    } else if (word == "-cl-nv-verbose" || word == "-g") {
      continue;
    } else if (word.starts_with("-D") || word.starts_with("-U") || word.starts_with("-cl-") || word == "-w" ||
               word == "-Werror") {
      options.clang.push_back(word);
    } else {
      throw InputError("invalid build option " + quote(word));
    }
  }
  read_ptxas_options(options.ptxas);
  return options;
}

}  // namespace

OpenClBuild build_opencl(const std::string& source, const std::string& folder, const std::string& options) {
  const BuildOptions chosen = read_options(options, folder);
  const TemporaryFolder scratch;
  write_file(scratch.path() / "program.cl", source);
  CommandLine clang = chosen.clang;
  clang.push_back("-ffile-prefix-map=" + scratch.path().string() + "/=");
  const OpenClProgram program = compile_opencl(scratch.path() / "program.cl", clang);
  // On the first line, so that the PTX keeps its line numbers.
  std::string notes = std::string(kPtxasNote) + chosen.ptxas + " */";
  for (const auto& [kernel, spaces] : program.arguments) {
    notes += arguments_note(kernel);
    for (const OpenClProgram::Space space : spaces) notes += kSpaceLetters[static_cast<size_t>(space)];
    notes += " */";
  }
  return {notes + program.ptx, program.warnings, chosen.not_modelled};
}

}  // namespace warpline::cuda
