#include "test/sim/small_workloads.h"

namespace warpline::test {
namespace {

std::string refusal_of_workload(const std::string& body) {
  return refusal_of([&] { run_for_out<u8>(body); });
}

std::string with_arguments(const std::string& kernel, const std::string& arguments) {
  return "buffers: {out: {type: u32, count: 4}}\nlaunches:\n- {kernel: " + kernel + ", grid: 1, block: 1, args: [" +
         arguments + "]}";
}

TEST_CASE("a number takes its parameter's size, and is a real if it has a point") {
  const std::pair<const char*, u32> cases[]{{"7", 7},    {"-1", ~0U},         {"0xFFFFFFFF", ~0U},     {"1e3", 1000},
                                            {"true", 1}, {"2.0", 0x40000000}, {"{f32: 2}", 0x40000000}};
  for (const auto& [text, bits] : cases)
    CHECK(run_for_out<u32>(with_arguments("keep_word", std::string("out, ") + text))[0] == bits);
}

TEST_CASE("a list of fields is laid out as a C structure") {
  CHECK(run_for_out<u32>(with_arguments("keep_struct", "out, [{u8: 1}, 2, {f64: 2}]")) ==
        std::vector<u32>{1, 2, 0, 0x40000000});
}

TEST_CASE("a workload means the same however an editor saved it") {
  const Scratch scratch;
  scratch.write("dépôt 1/my kernels.PTX", "\xEF\xBB\xBF" + std::string(kSmallKernels));
  const std::string file = scratch.write("dépôt 1/w.yaml",
                                         "\xEF\xBB\xBF---\r\nSource: my kernels.PTX\r\nload_cache: CG\r\nbuffers:\r\n"
                                         "  a: &like {type: U32, count: 0x20, fill: 4}\r\n  b: {<<: *like, fill: 9}\r\n"
                                         "launches:\r\n- {kernel: increment, grid: 1, block: [32], args: [b]}");
  REQUIRE(run_warpline({"run", file, "--gpu", "H100", "--dump-dir", scratch / "new/folder"}).status == 0);
  CHECK(read_elements<u32>(scratch / "new/folder/a.bin") == std::vector<u32>(32, 4));
  CHECK(read_elements<u32>(scratch / "new/folder/b.bin") == std::vector<u32>(32, 10));
}

TEST_CASE("a bad buffer is refused with its line and the cause") {
  const std::pair<const char*, const char*> cases[]{
      {"type: f32, cuont: 4", "w.yaml:2:28: unknown key 'cuont'; did you mean 'count'?"},
      {"type: f33, count: 4", "unknown type 'f33'; did you mean 'f32'?"},
      {"type: f32, count: 4, count: 5", "duplicate key 'count'"},
      {"type: f32, count: 4, Count: 5", "duplicate key 'Count'"},
      {"type: f32", "the key 'count' is missing"},
      {"type: f32, count: -1", "-1 is out of range"},
      {"type: f32, count: 1e15", "limited to 256 GiB"},
      {"type: u8, count: 1, fill: 256", "256 is out of range for u8 (0 to 255)"},
      {"type: u32, count: 1, fill: -1", "-1 is out of range for u32"},
      {"type: s32, count: 1, fill: 0.5", "0.5 is not a whole number"},
      {"type: f16, values: [70000]", "70000 is out of range for f16"},
      {"type: u8, count: 257, iota: {}", "256 is out of range for u8"},
      {"type: u8, count: 2, iota: {mod: 0}", "mod must be above zero"},
      {"type: u8, count: 2, random: {min: 3, max: 2}", "max is below min"},
      {"type: u8, count: 2, values: [1]", "count is 2, but there are 1 values"},
      {"type: u8, count: 1, fill: 1, values: [1]", "'fill' and 'values' both"},
      {"type: u8, file: k.ptz", "did you mean 'k.ptx'?"},
      {"type: u8, file: .", "not a regular file"},
      {"type: u8, count: 1, symbol: tap", "did you mean 'taps'?"},
      {"type: u8, count: 17, symbol: taps", "has 17 bytes, but 'taps' has only 16"},
      {"type: u8, count: 1, space: gds", "no global data share"}};
  for (const auto& each : cases) {
    CHECK_THAT(refusal_of([&] { first_values<u8>(each.first); }),
               Catch::Contains("w.yaml:2:") && Catch::Contains(each.second));
  }
}

TEST_CASE("a bad launch is refused with its line and the cause") {
  const std::string launch = "\n\nlaunches: [{grid: 1, kernel: ";
  const std::pair<std::string, const char*> cases[]{
      {with_arguments("keep_wrod", ""), "did you mean 'keep_word'?"},
      {with_arguments("twice", "1"), "_Z5twicef [twice(float)] or _Z5twicei [twice(int)]"},
      {with_arguments("keep_word", "out"), "takes 2 arguments, not 1"},
      {with_arguments("keep_word", "otu, 1"), "did you mean 'out'?"},
      {with_arguments("keep_word", "out, out"), "has 8 bytes, but parameter 'x' has 4"},
      {with_arguments("keep_word", "out, 4294967296"), "out of range"},
      {with_arguments("keep_word", "out, {local: 4}"), "not a __local pointer"},
      {with_arguments("keep_struct", "out, [1]"), "take 4 bytes, but parameter 's' has 16"},
      {with_arguments("fixed", ""), "needs a block of [64, 1, 1]"},
      {launch + "nothing, block: [32, 33]}]", "1056 threads does not fit h100"},
      {launch + "nothing, block: [65536, 32768, 2]}]", "does not fit h100"},
      {launch + "nothing, block: 0}]", "the least is 1"},
      {launch + "nothing, block: [1, 1, 1, 1]}]", "1 to 3 numbers"},
      {launch + "nothing, block: 1, shared_bytes: 300000}]", "300000 bytes of shared memory does not fit"},
      {launch + "nothing, blo", "not valid YAML"}};
  for (const auto& [body, message] : cases)
    CHECK_THAT(refusal_of_workload(body), Catch::Contains("w.yaml:4:") && Catch::Contains(message));
}

TEST_CASE("an error names the keys that lead to it") {
  CHECK_THAT(refusal_of([] { first_values<u8>("type: u8, count: 1, iota: {start: x}"); }),
             Catch::EndsWith("(in 'buffers.out.iota.start')"));
  CHECK_THAT(refusal_of([] { first_values<u8>("type: u8"); }), Catch::EndsWith("is missing (in 'buffers.out')"));
  CHECK_THAT(refusal_of_workload(with_arguments("keep_word", "out, 1e10")),
             Catch::EndsWith("(in 'launches[0].args[1]')"));
}

TEST_CASE("a buffer's name cannot lead out of the folder that it is dumped to") {
  CHECK_THAT(refusal_of_workload("buffers: {../out: {type: u8, count: 1}}"), Catch::Contains("cannot be a name"));
}

TEST_CASE("broken YAML is refused at the right line") {
  CHECK_THAT(refusal_of_workload("load_cache:\n\n\nlaunches: []"),
             Catch::Contains("w.yaml:2:1: expected a single value"));
  CHECK_THAT(refusal_of_workload("buffers: {}\rlunches: []\r"), Catch::Contains("w.yaml:3:1: unknown key"));
  CHECK_THAT(refusal_of([] { Yaml::parse("{a: 1}\n,", "f"); }), Catch::StartsWith("f:2:1: not valid YAML"));
}

TEST_CASE("YAML beyond the limits is refused") {
  std::string doubling = "a0: &a0 [1, 1]\n";
  for (int level = 1; level < 30; ++level) {
    const std::string name = "a" + std::to_string(level), previous = "*a" + std::to_string(level - 1);
    doubling.append(name).append(": &").append(name).append(" [").append(previous).append(", ").append(previous).append(
        "]\n");
  }
  CHECK_THAT(refusal_of_workload(doubling), Catch::Contains("limited to 500,000 values"));
  CHECK_THAT(refusal_of_workload("a: &a [*a]"), Catch::Contains("inside the value that it names"));
  CHECK_THAT(refusal_of_workload("a: " + std::string(40, '[') + std::string(40, ']')), Catch::Contains("32 levels"));
  CHECK_THAT(refusal_of_workload("a: " + std::string(1'000'000, '[')), Catch::Contains("32 levels"));
  CHECK_THAT(refusal_of_workload(std::string(3 << 20, '#')), Catch::Contains("limited to 2 MiB"));
  CHECK_THAT(refusal_of_workload("---\nsource: other.ptx"), Catch::Contains("second document"));
}

}  // namespace
}  // namespace warpline::test
