#include "sim/source/shaders.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <iostream>

#include "isa/base/errors.h"
#include "isa/ptx/limits.h"
#include "sim/io/files.h"
#include "sim/io/inputs.h"
#include "sim/io/process.h"
#include "sim/source/compiler.h"

namespace warpline {
namespace {

std::string ending_of(const std::filesystem::path& file) { return lower_case(file.extension().string()); }

// The names that `globallycoherent` declares, in HLSL that has been preprocessed.
std::set<std::string> find_coherent_names(std::string_view text) {
  constexpr std::string_view kKeyword = "globallycoherent";
  const auto is_name_letter = [](unsigned char c) { return std::isalnum(c) || c == '_'; };
  std::set<std::string> names;
  std::string_view name;
  bool is_declaring = false, expects_name = false;
  int depth = 0;
  for (size_t at = 0; at < text.size();) {
    const size_t end = std::find_if_not(text.begin() + at, text.end(), is_name_letter) - text.begin();
    if (end > at) {
      const std::string_view word = text.substr(at, end - at);
      if (word == kKeyword) is_declaring = expects_name = true;
      if (word == kKeyword) depth = 0;
      if (depth == 0) name = word;
      at = end;
      continue;
    }
    const char symbol = text[at++];
    if (!is_declaring) continue;
    if (depth == 0 && expects_name && std::string_view(":;,=[()").find(symbol) != std::string_view::npos) {
      names.emplace(name);
      expects_name = false;
    }
    depth += (symbol == '<' || symbol == '(' || symbol == '[') - (symbol == '>' || symbol == ')' || symbol == ']');
    expects_name |= depth == 0 && symbol == ',';
    is_declaring = depth >= 0 && symbol != ';' && symbol != '{';
  }
  return names;
}

class ShaderCompiler {
 public:
  ShaderCompiler(const std::filesystem::path& source, const std::vector<std::string>& defines, std::string stage)
      : source_(source), defines_(defines), stage_(std::move(stage)), is_hlsl_(ending_of(source) == ".hlsl") {
    // glslang takes no byte order mark, so it gets a copy without one.
    write_file(input_, read_text(source, isa::kMaxPtxBytes));
  }

  isa::spirv::Shader compile(const std::string& entry_point) const {
    const bool is_binary = ending_of(source_) == ".spv";
    const std::string declared = is_binary ? input_ : scratch_.path() / "declared.spv",
                      inlined = scratch_.path() / "inlined.spv";
    isa::spirv::Shader shader{.is_hlsl = is_hlsl_};
    if (is_binary && !defines_.empty()) throw InputError("'defines' needs a source that is not compiled yet");
    if (!is_binary) compile_to(declared, entry_point);
    if (is_hlsl_) shader.coherent_names = find_coherent_names(run(glslang({"-E"})));
    CommandLine optimise{tool("spirv-opt"), "--scalar-block-layout", "--freeze-spec-const",
                         "--fold-spec-const-op-composite"};
    if (is_hlsl_) optimise.emplace_back("--legalize-hlsl");
    optimise.insert(optimise.end(), {"-O", declared, "-o", inlined});
    run(optimise);
    shader.declared = disassemble(declared);
    shader.inlined = disassemble(inlined);
    return shader;
  }

 private:
  static std::string tool(const std::string& name) {
    const std::optional<std::filesystem::path> path = find_program({name});
    if (!path) throw InputError(fmt::format("a shader needs {} (see docs/install.md)", name));
    return *path;
  }

  // Returns all that it says.
  std::string run(const CommandLine& command) const {
    constexpr size_t kLongestMessage = 8000;
    const std::filesystem::path messages = scratch_.path() / "messages";
    const int status = wait_for_process(start_process(command, messages, messages));
    std::string said = read_text(messages, isa::kMaxPtxBytes);
    boost::replace_all(said, input_.string(), boost::replace_all_copy(absolute_.string(), "\"", "'"));
    if (status == 0) return said;
    while (said.ends_with('\n')) said.pop_back();
    throw InputError(fmt::format("{} could not compile '{}':\n{}",
                                 std::filesystem::path(command[0]).filename().string(), source_.string(),
                                 said.substr(0, kLongestMessage)));
  }

  CommandLine glslang(const CommandLine& options) const {
    CommandLine command{tool("glslangValidator"), "-S", stage_, "-I" + absolute_.parent_path().string()};
    if (is_hlsl_) command.emplace_back("-D");
    for (const std::string& define : defines_) command.push_back("-D" + define);
    command.insert(command.end(), options.begin(), options.end());
    command.push_back(input_);
    return command;
  }

  // Unoptimised, so that a resource stays an argument when the code stops using it.
  void compile_to(const std::string& output, const std::string& entry_point) const {
    const std::filesystem::path headers = scratch_.path() / "headers";
    CommandLine options{"-V", "--target-env", "vulkan1.1", "-g", "-Od", "--quiet", "--depfile", headers, "-o", output};
    if (is_hlsl_) options.insert(options.end(), {"-e", entry_point, "--auto-map-bindings", "--auto-map-locations"});
    std::cerr << run(glslang(options));
    protect_dependencies(headers);
  }

  std::string disassemble(const std::string& binary) const {
    return run({tool("spirv-dis"), "--raw-id", "--no-header", "--no-indent", "--no-color", binary});
  }

  const std::filesystem::path& source_;
  const std::vector<std::string>& defines_;
  std::string stage_;
  bool is_hlsl_;
  TemporaryFolder scratch_;
  std::filesystem::path absolute_ = std::filesystem::absolute(source_).lexically_normal();
  std::filesystem::path input_ = scratch_.path() / "copy";
};

}  // namespace

bool is_compute_shader(const std::filesystem::path& file) {
  const std::string ending = ending_of(file);
  return ending == ".comp" || ending == ".glsl" || ending == ".hlsl" || ending == ".spv";
}

std::string compile_compute_shader(const std::filesystem::path& source, const std::vector<std::string>& defines,
                                   const std::set<std::string>& entry_points) {
  const ShaderCompiler compiler(source, defines, "comp");
  std::vector<isa::spirv::Shader> shaders;
  if (ending_of(source) == ".hlsl") {
    for (const std::string& name : entry_points) shaders.push_back(compiler.compile(name));
  }
  if (shaders.empty()) shaders.push_back(compiler.compile("main"));
  return isa::spirv::translate_compute_shaders(source.string(), shaders);
}

isa::spirv::GraphicsShader read_graphics_shader(const std::filesystem::path& source,
                                                const std::vector<std::string>& defines, const std::string& name,
                                                u32 first_file) {
  const std::string stage = ending_of(ending_of(source) == ".hlsl" ? source.stem() : source);
  if (stage != ".vert" && stage != ".frag" && stage != ".spv") {
    throw InputError(quote(source.filename().string()) + " must end in .vert, .frag, .vert.hlsl, .frag.hlsl or .spv");
  }
  return isa::spirv::translate_graphics_shader(
      source.string(), ShaderCompiler(source, defines, stage.substr(1)).compile("main"), name, first_file);
}

}  // namespace warpline
