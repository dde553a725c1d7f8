// `warpline cc`
#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "isa/base/errors.h"
#include "isa/ptx/limits.h"
#include "sim/cli/flags.h"
#include "sim/cuda/binary/fat_binary.h"
#include "sim/cuda/binary/ptxas_options.h"
#include "sim/cuda/server/executable.h"
#include "sim/io/files.h"
#include "sim/io/process.h"
#include "sim/source/front_end.h"

namespace warpline {
const EmbeddedFiles& runtime_headers();
}

namespace warpline::cli {

namespace fs = std::filesystem;

namespace {

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Words with_prefix(const char* prefix, Words words) {
  for (std::string& word : words) word.insert(0, prefix);
  return words;
}

struct BuildRequest {
  Words inputs, includes, defines, undefines, libraries, library_folders, host_flags, ptxas_options;
  std::string output, optimisation = "2", standard = "c++17", load_cache;
  u64 max_registers = 0;
  bool compile_only = false, debug = false;
};

// As with nvcc, commas part the options of one -Xptxas.
std::string ptxas_options_of(const BuildRequest& request) {
  std::string text = fmt::format("-maxrregcount={} {}", request.max_registers, fmt::join(request.ptxas_options, " "));
  for (size_t at = 0; (at = text.find(",-", at)) != std::string::npos;) text[at] = ' ';
  if (!request.load_cache.empty()) text += " -dlcm=" + request.load_cache;
  return text;
}

// Makefiles are written for nvcc, whose long flags have one dash, and which is told things that cannot vary here.
Words from_nvcc_spelling(const Words& words) {
  const auto is_among = [](const std::string& name, const Words& names) { return std::ranges::count(names, name) > 0; };
  Words result, dropped;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const std::string name = word.substr(word.starts_with("--"), word.find('=') - word.starts_with("--"));
    if (is_among(name, {"-arch", "-gencode", "-generate-code", "-gpu-architecture", "-cudart"})) {
      dropped.push_back(word);
      if (word.find('=') == std::string::npos && ++i < words.size()) dropped.push_back(words[i]);
    } else if (word == "-Xptxas" && i + 1 < words.size()) {
      result.push_back("--Xptxas=" + words[++i]);
    } else if (is_among(name, {"-std", "-maxrregcount", "-dlcm", "-Xcompiler", "-Xptxas"})) {
      result.push_back(word.starts_with("--") ? word : '-' + word);
    } else if (!is_among(word, {"-lcudart", "-lcuda", "-m64", "-lineinfo"})) {
      result.push_back(word);
    }
  }
  if (!dropped.empty()) {
    std::cerr << fmt::format("warpline: warning: ignoring '{}': cc always makes compute_80 PTX for a shared runtime\n",
                             fmt::join(dropped, " "));
  }
  return result;
}

class ProgramBuilder {
 public:
  explicit ProgramBuilder(const BuildRequest& request) : request_(request), cuda_(clang_for_cuda(scratch_.path())) {
    for (const char* name : {"cuda.h", "builtin_types.h", "driver_types.h", "vector_types.h", "vector_functions.h",
                             "device_functions.h", "device_launch_parameters.h", "cuda_profiler_api.h"}) {
      write_file(scratch_.path() / name, "#include <cuda_runtime.h>\n");
    }
    for (const auto& [name, text] : runtime_headers()) write_file(scratch_.path() / name, text);
    shared_flags_ = with_prefix("-I", request.includes) + with_prefix("-D", request.defines) +
                    with_prefix("-U", request.undefines) + Words{"-isystem", scratch_.path()};
    host_flags_ = Words{"-c", "-fPIC", "-O" + request.optimisation, request.debug ? "-g" : "-g0"} + request.host_flags;
  }

  // Returns what the linker should be given: `object`, unless the input needs no compiling.
  std::string compile(const fs::path& input, const fs::path& object) const {
    open_input(input);
    const std::string ending = lower_case(input.extension().string());
    const fs::path headers = temporary("headers.d");
    const Words files{"-MD", "-MF", headers, "-o", object, fs::path(".") / input},
        standard{"-std=" + request_.standard};
    if (ending == ".cu") {
      compile_cuda(cuda_ + standard + shared_flags_ + Words{"-include", scratch_.path() / "cuda_runtime.h"}, files);
    } else if (ending == ".cpp" || ending == ".cc" || ending == ".cxx" || input.extension() == ".C") {
      run(Words{find_clang(), "-x", "c++", kLenient} + standard + shared_flags_ + host_flags_ + files, input);
    } else if (ending == ".c") {
      run(Words{find_clang(), "-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int"} + shared_flags_ +
              host_flags_ + files,
          input);
    } else if ((ending == ".o" || ending == ".a" || ending == ".so") && !request_.compile_only) {
      return files.back();
    } else {
      throw InputError(quote(input.string()) +
                       " must end in .cu, .cpp, .cc, .cxx or .c; or, to be linked, .o, .a or .so");
    }
    protect_dependencies(headers);
    return object;
  }

  void link(const Words& objects, const fs::path& output) const {
    const fs::path runtime = cuda::runtime_folder();
    check_output_path(output);
    const Words implied{"pthread", "dl", "rt"};  // as by nvcc; glibc has held them itself only since 2.34
    run(Words{find_clang(), "--driver-mode=g++", "-Qunused-arguments", "-o", output} + request_.host_flags + objects +
            with_prefix("-L", request_.library_folders) + with_prefix("-l", request_.libraries + implied) +
            Words{runtime / "libcudart.so.12", "-Wl,--enable-new-dtags", "-Xlinker", "-rpath", "-Xlinker", runtime},
        output);
  }

  fs::path temporary(const std::string& name) const { return scratch_.path() / name; }

 private:
  // Benchmarks are old, and GCC lets these pass.
  static constexpr const char* kLenient = "-Wno-error=narrowing";

  static void run(const Words& command, const fs::path& subject) {
    if (wait_for_process(start_process(command)) != 0)
      throw InputError("clang could not build " + quote(subject.string()));
  }

  void compile_cuda(Words clang, const Words& files) const {
    constexpr u32 kArchitecture = 80;
    const std::string& source = files.back();
    const fs::path ptx = temporary("device.ptx"), fat_binary = temporary("device.fatbin");
    // The version chooses how clang calls the runtime.
    clang = clang + Words{kLenient, "-Wno-register", "-Xclang", "-target-sdk-version=12.0"};
    const fs::path headers = temporary("device.d");
    run(clang + Words{"--cuda-device-only", "-gline-tables-only", "-w", "-S", "-MD", "-MF", headers, "-o", ptx, source},
        source);
    protect_dependencies(headers);
    write_file(fat_binary,
               cuda::make_fat_binary(read_text(ptx, isa::kMaxPtxBytes), kArchitecture, ptxas_options_of(request_)));
    // The feature that chooses the PTX version means nothing to the host.
    const auto feature = std::ranges::find(clang, "-target-feature");
    clang.erase(feature - 1, feature + 3);
    run(clang + Words{"--cuda-host-only", "-Xclang", "-fcuda-include-gpubinary", "-Xclang", fat_binary} + host_flags_ +
            files,
        source);
  }

  const BuildRequest& request_;
  TemporaryFolder scratch_;
  Words cuda_, shared_flags_, host_flags_;
};

void add_build_flags(Flags& flags, BuildRequest& request) {
  constexpr u64 kFewestRegisters = 16, kMostRegisters = 255;
  const auto one_of = [](const Words& choices, std::string& value) {
    return [&value, choices](const std::string& text) {
      if (!std::ranges::count(choices, text)) throw InputError(unknown("value", text, choices));
      value = text;
    };
  };
  flags.operands("SOURCE", request.inputs, 1);
  flags.add("output,o", "FILE", request.output, "the program; a.out by default");
  flags.add("compile,c", request.compile_only, "make an object file of each source, and do not link");
  flags.add("include-path,I", "DIR", request.includes, "search here for headers");
  flags.add("define,D", "NAME[=VALUE]", request.defines, "define a macro");
  flags.add("undefine,U", "NAME", request.undefines, "undefine a macro");
  flags.add("optimize,O", "LEVEL", one_of({"0", "1", "2", "3", "s"}, request.optimisation),
            "for host code, 2 by default; kernels are always optimised");
  flags.add("debug,g", request.debug, "debugging information for host code; kernels always have line tables");
  flags.add("std", "c++NN", request.standard, "the language standard; c++17 by default");
  flags.add("library,l", "NAME", request.libraries, "link this library");
  flags.add("library-path,L", "DIR", request.library_folders, "search here for libraries");
  flags.add("Xcompiler", "FLAG", request.host_flags, "pass a flag to clang, for host code and linking");
  flags.add("maxrregcount", "N", request.max_registers, "the most registers for a thread", kFewestRegisters,
            kMostRegisters);
  flags.add("dlcm", "OPERATOR", request.load_cache, "for loads that name none: ca, cg, cs, lu or cv");
  flags.add("Xptxas", "OPTION", request.ptxas_options,
            "an option for ptxas, which exec honours or says that it cannot");
}

}  // namespace

int cc_command(const Words& words) {
  Flags flags("cc SOURCE... [-o PROGRAM] [FLAGS]",
              "Builds a CUDA program with clang and Warpline's own headers and runtime, for 'warpline exec'.");
  BuildRequest request;
  add_build_flags(flags, request);
  if (!flags.parse(from_nvcc_spelling(words))) return 0;
  cuda::read_ptxas_options(ptxas_options_of(request));
  if (request.compile_only && !request.output.empty() && request.inputs.size() > 1) {
    throw InputError("-o with -c needs a single source");
  }
  for (const std::string& input : request.inputs) protect_input(input);
  check_output_path(request.output);

  const ProgramBuilder builder(request);
  const auto output_or = [&](const fs::path& name) { return request.output.empty() ? name : fs::path(request.output); };
  Words objects;
  for (const fs::path input : request.inputs) {
    objects.push_back(builder.compile(input, builder.temporary(fmt::format("{}.o", objects.size()))));
    // Only now is it known which headers the object must not replace.
    if (request.compile_only) copy_whole(objects.back(), output_or(input.filename().replace_extension(".o")));
  }
  if (!request.compile_only) builder.link(objects, output_or("a.out"));
  return 0;
}

}  // namespace warpline::cli
