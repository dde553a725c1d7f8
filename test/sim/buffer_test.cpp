#include <cmath>

#include "test/sim/small_workloads.h"

namespace warpline::test {
namespace {

using namespace std::string_literals;

std::string npy_file(char version, const std::string& descriptor, const std::string& shape, const std::string& data,
                     bool fortran = false) {
  const std::string header = "{'descr': " + descriptor + ", 'fortran_order': " + (fortran ? "True" : "False") +
                             ", 'shape': " + shape + ", }  \n";
  return "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) + std::string(version == 1 ? 1 : 3, '\0') +
         header + data;
}

template <class Element>
std::vector<Element> values_of_file(const std::string& type, const std::string& bytes,
                                    const std::string& name = "a.npy") {
  const Scratch scratch;
  scratch.write(name, bytes);
  return first_values<Element>("type: " + type + ", file: " + name, scratch);
}

TEST_CASE("a buffer's first values follow its rule") {
  CHECK(first_values<u16>("type: u16, count: 2") == std::vector<u16>{0, 0});
  CHECK(first_values<s8>("type: s8, count: 2, fill: -128") == std::vector<s8>{-128, -128});
  CHECK(first_values<s32>("type: s32, count: 1, fill: 0xFFFFFFFF") == std::vector<s32>{-1});
  CHECK(first_values<u64>("type: u64, values: [18446744073709551615, 1e3, 1_0]") ==
        std::vector<u64>{~u64{0}, 1000, 10});
  CHECK(first_values<float>("type: F32, values: [1e-3, 0x10, -.inf]") == std::vector<float>{1e-3F, 16, -INFINITY});
  CHECK(first_values<u16>("type: f16, values: [1, -2.5]") == std::vector<u16>{0x3C00, 0xC100});
  CHECK(first_values<u32>("type: u32, count: 3, iota: {}") == std::vector<u32>{0, 1, 2});
  CHECK(first_values<u8>("type: u8, count: 4, iota: {start: 1, step: -3, mod: 7}") == std::vector<u8>{1, 5, 2, 6});
  CHECK(first_values<double>("type: f64, count: 4, iota: {step: 0.75, mod: 2}") ==
        std::vector<double>{0, 0.75, 1.5, 0.25});
}

TEST_CASE("random values are SplitMix64's") {
  constexpr u64 kFirst = 0xE220A8397B1DCDAF, kSecond = 0x6E789E6AA1B965F4;  // from seed 0
  CHECK(first_values<u64>("type: u64, count: 2, random: {seed: 0, min: 0, max: 0xFFFFFFFFFFFFFFFF}") ==
        std::vector{kFirst, kSecond});
  CHECK(first_values<s32>("type: s32, count: 1, random: {min: -5, max: 5}")[0] == static_cast<s32>(kFirst % 11) - 5);
  CHECK(first_values<double>("type: f64, count: 1, random: {min: -1, max: 1}")[0] ==
        -1 + static_cast<double>(kFirst >> 11) * 0x1p-52);
}

TEST_CASE("an .npy file gives the same values in every version, byte order, shape and element order") {
  const std::vector<s16> wanted{1, 2, 3, 4, 5, -1};
  const std::string little = "\1\0\2\0\3\0\4\0\5\0\xFF\xFF"s;
  for (const char version : {'\1', '\2', '\3'})
    CHECK(values_of_file<s16>("s16", npy_file(version, "'<i2'", "(6,)", little)) == wanted);
  CHECK(values_of_file<s16>("s16", npy_file(1, "'>i2'", "(1, 2L, 3)", "\0\1\0\2\0\3\0\4\0\5\xFF\xFF"s)) == wanted);
  CHECK(values_of_file<s16>("s16", npy_file(1, "'|i1'", "(2, 3)", "\1\4\2\5\3\xFF", true)) == wanted);
  CHECK(values_of_file<s16>("s16", little, "raw values.bin") == wanted);
  CHECK(values_of_file<float>("f32", npy_file(1, "'<f8'", "()", "\0\0\0\0\0\0\xF8\x3F"s)) == std::vector{1.5F});
}

TEST_CASE("a file that cannot be read as the buffer's type is refused by name") {
  const std::pair<std::string, std::string> cases[]{
      {npy_file(1, "'<i2'", "(2,)", "\1\0\0\1"s), "it holds s16, and element 1 does not convert: 256 is out of range"},
      {npy_file(1, "'<f2'", "(1,)", "\0\x3E"s), "1.5 is not a whole number"},
      {npy_file(1, "'<c8'", "(1,)", "12345678"), "its type '<c8' is not supported"},
      {npy_file(1, "[('x', '<u1')]", "(1,)", "1"), "structured"},
      {npy_file(1, "'|u1'", "(5,)", "123"), "truncated: it holds 3 of its 5"},
      {npy_file(1, "'|u1'", "(4294967296, 4294967296)", ""), "shape is not valid"},
      {npy_file(1, "'|u1'", "(1,)", "").substr(0, 20), "truncated inside its header"},
      {"1,2,3", "not a NumPy"}};
  for (const auto& each : cases)
    CHECK_THAT(refusal_of([&] { values_of_file<u8>("u8", each.first); }), Catch::Contains(each.second));
}

TEST_CASE("a text file gives its numbers, however they are separated") {
  const std::pair<std::string, std::string> cases[]{{"a.csv", "1,2.5,3\n4,5,-6\n"},
                                                    {"a.CSV", "\xEF\xBB\xBF# x;y;z\r\n1;2.5;\"3\";\r\n\r\n4; 5; -6"},
                                                    {"a.tsv", "1\t2.5\t3\r4\t5\t-6"},
                                                    {"a.txt", "1.0e+00  2.5 3\n 4 5 -6"},
                                                    {"a.json", "[\n [1, 2.5, 3],\n [4, 5, -6]\n]"}};
  for (const auto& [name, text] : cases)
    CHECK(values_of_file<float>("f32", text, name) == std::vector<float>{1, 2.5, 3, 4, 5, -6});
  CHECK(values_of_file<u8>("u8", "1,2", "a.csv") == std::vector<u8>{1, 2});
  CHECK(values_of_file<u8>("u8, format: text", "1 2", "a.dat") == std::vector<u8>{1, 2});
  CHECK(values_of_file<u8>("u8, format: raw", "1,2", "a.csv") == std::vector<u8>{'1', ',', '2'});
  CHECK(values_of_file<u8>("u8", "hi\n", "a.txt") == std::vector<u8>{'h', 'i', '\n'});
}

TEST_CASE("text that could be misread is refused with its line") {
  const std::pair<std::string, std::string> cases[]{{"x,y\n1,2", "a.csv:1: expected a number, not 'x'"},
                                                    {"1;2\r\n1,5;2", "a.csv:2: expected a number, not '1,5'"},
                                                    {"1,5\t2,5", "a.csv:1: expected a number"},
                                                    {"1,2\n3,500,4", "a.csv:2: this row has 3 values"},
                                                    {"#N/A,2", "a.csv:1: expected a number"},
                                                    {"1,,2", "a.csv:1: a cell is empty"},
                                                    {"1\n2.5", "a.csv:2: 2.5 is not a whole number"}};
  for (const auto& each : cases)
    CHECK_THAT(refusal_of([&] { values_of_file<s32>("s32", each.first, "a.csv"); }), Catch::Contains(each.second));
}

TEST_CASE("a buffer can be a variable of the module, whose own first values stand otherwise") {
  const std::string launch = "}\nlaunches: [{kernel: read_variables, grid: 1, block: 1, args: [out]}]";
  const std::string out = "buffers: {out: {type: u32, count: 2}, ";
  for (const bool functional : {true, false}) {
    CHECK(run_for_out<u32>(out + launch, {}, functional) == std::vector<u32>{2, 6});
    CHECK(run_for_out<u32>(
              out + "t: {type: u32, values: [7, 8], symbol: taps}, c: {type: u32, count: 2, fill: 0, symbol: counts}" +
                  launch,
              {}, functional) == std::vector<u32>{8, 0});
  }
  CHECK(first_values<u32>("type: u32, symbol: taps") == std::vector<u32>{1, 2, 3, 4});
}

}  // namespace
}  // namespace warpline::test
