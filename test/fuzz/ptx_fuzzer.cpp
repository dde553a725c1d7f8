// Mutates real PTX, then reads, compiles and runs it. Anything but a clear error or a fault is a bug.
//
//   ptx_fuzzer SEED ROUNDS
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "test/isa/run_ptx.h"

namespace warpline::isa::testing {
namespace {

constexpr size_t kLargestSample = 40 << 10;
constexpr unsigned kSecondsBeforeHang = 60;

std::vector<std::string> read_samples() {
  std::vector<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(WARPLINE_SOURCE_DIR "/test")) {
    if (entry.path().extension() == ".ptx" && entry.file_size() <= kLargestSample) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  std::vector<std::string> samples;
  samples.reserve(paths.size());
  for (const std::filesystem::path& path : paths)
    samples.push_back((std::stringstream() << std::ifstream(path).rdbuf()).str());
  return samples;
}

class Mutator {
 public:
  Mutator(const std::vector<std::string>& samples, u64 seed) : samples_(samples), random_(seed) {}

  std::string mutant() {
    std::string text = any_sample();
    for (size_t count = 1 + below(3); count > 0 && !text.empty(); --count) mutate(text);
    return text;
  }

  size_t below(size_t bound) { return random_() % bound; }

 private:
  struct Span {
    size_t start, size;
  };

  const std::string& any_sample() { return samples_[below(samples_.size())]; }

  // The run of characters, between any of `separators`, around a random place.
  Span span_in(const std::string& text, const char* separators) {
    const size_t start = text.find_last_of(separators, below(text.size())) + 1;
    return {start, std::min(text.find_first_of(separators, start), text.size()) - start};
  }

  // A piece of `donor` that begins like `like` is the likeliest to get past the reader.
  std::string piece_of(const std::string& donor, const char* separators, const std::string& like = "") {
    Span span = span_in(donor, separators);
    for (int tries = 0; tries < 50 && donor.compare(span.start, like.size(), like) != 0; ++tries)
      span = span_in(donor, separators);
    return donor.substr(span.start, span.size);
  }

  void mutate(std::string& text) {
    constexpr std::array kOddities{"0",          "-1",         "31",         "33",         "4096",
                                   "65536",      "0x7fffffff", "0x80000000", "4294967296", "-9223372036854775808",
                                   "0f7FC00000", "1e999",      "_",          "{",          "}",
                                   "{}",         "[]",         "()",         "!%p0",       "%tid.x"};
    const char *words = " \t\n,;[]{}()+", *parts = " \t\n,;.";
    const Span line = span_in(text, "\n"), word = span_in(text, words), part = span_in(text, parts);
    switch (below(12)) {
      case 0: text[below(text.size())] = static_cast<char>(random_()); break;
      case 1: text.erase(below(text.size()), 1 + below(below(8) ? 8 : text.size())); break;
      case 2: text.erase(line.start, line.size); break;
      case 3:
      case 4: text.insert(line.start, piece_of(text, "\n") + "\n"); break;
      case 5: text.insert(line.start, piece_of(any_sample(), "\n") + "\n"); break;
      case 6: text.insert(line.start, below(2) ? "@%p0 " : "@!%p1 "); break;
      case 7: text.replace(word.start, word.size, kOddities[below(kOddities.size())]); break;
      case 8: text.replace(part.start, part.size, piece_of(any_sample(), parts, text.substr(part.start, 1))); break;
      case 9: text.replace(word.start, word.size, piece_of(text, words)); break;
      default: text.replace(word.start, word.size, piece_of(text, words, text.substr(word.start, 2)));
    }
  }

  const std::vector<std::string>& samples_;
  std::mt19937_64 random_;
};

// Every pointer is to one buffer of small numbers, and every other argument is a small number.
void launch_once(const Program& program, GlobalMemory& memory, Mutator& random) {
  const Allocation buffer = memory.allocate(256 << 10, "the buffer");
  for (u64 at = 0; at < 16 << 10; at += 4) buffer.host[at] = random.below(64);
  const Allocation arguments = memory.allocate(kMaxParameterBytes, "arguments", GlobalMemory::kAlignment, true);
  for (const Variable& parameter : program.definition->parameters) {
    const u64 value = parameter.bytes < 8 ? 16 : parameter.name.find("point") == std::string::npos ? buffer.address : 1;
    std::memcpy(arguments.host + parameter.address, &value, std::min<u64>(parameter.bytes, 8));
  }
  const std::vector<Texture> textures{{.address = buffer.address, .width = 16, .height = 8, .linear_filter = true}};
  Launch launch{.program = &program,
                .block = {random.below(4) ? 128U : 45U},
                .dynamic_shared_bytes = 4096,
                .memory = &memory,
                .parameter_base = arguments.address,
                .textures = &textures,
                .max_cycles = 3000};
  launch.prepare();
  run_functional(launch);
}

enum Outcome : u8 { Refused, Faulted, Finished };

Outcome try_mutant(std::string text, Mutator& random) {
  try {
    GlobalMemory memory;
    const std::shared_ptr<Module> module = load_ptx(std::move(text), memory);
    std::vector<const FunctionDefinition*> kernels;
    for (const FunctionDefinition& function : module->functions) {
      if (function.is_kernel && function.body) kernels.push_back(&function);
    }
    if (kernels.empty()) return Refused;
    const FunctionDefinition& kernel = *kernels[random.below(kernels.size())];
    const CompileOptions options{.max_registers = random.below(2) ? 0U : 24U};
    launch_once(random.below(3) ? compile_functional(module, kernel) : compile(module, kernel, options), memory,
                random);
    return Finished;
  } catch (const InputError&) {
    return Refused;
  } catch (const Fault&) {
    return Faulted;
  }
}

// The current input stays in a file, where a crash leaves it.
void fuzz(u64 seed, u64 rounds) {
  const std::vector<std::string> samples = read_samples();
  const std::filesystem::path kept = fmt::format("ptx_fuzzer_{}.ptx", seed);
  std::array<u64, 3> outcomes{};
  for (u64 round = 0; round < rounds; ++round) {
    Mutator mutator(samples, split_mix(seed, round));
    const std::string text = mutator.mutant();
    std::ofstream(kept) << text;
    alarm(kSecondsBeforeHang);
    ++outcomes[try_mutant(text, mutator)];
  }
  std::filesystem::remove(kept);
  fmt::print("PTX: {} refused, {} faulted, {} finished\n", outcomes[Refused], outcomes[Faulted], outcomes[Finished]);
}

}  // namespace
}  // namespace warpline::isa::testing

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): one that escapes is a finding
  if (argc != 3) {
    fmt::print(stderr, "usage: ptx_fuzzer SEED ROUNDS\n");
    return 2;
  }
  warpline::isa::testing::fuzz(std::stoull(argv[1]), std::stoull(argv[2]));
}
