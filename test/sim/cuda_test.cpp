// `cc` and `exec`, on the programs in test/cuda.
#include <catch2/catch.hpp>
#include <csignal>

#include "sim/cuda/binary/device_code.h"
#include "sim/cuda/binary/fat_binary.h"
#include "sim/source/front_end.h"
#include "test/sim/programs.h"

namespace warpline::test {

using Catch::Contains;

TEST_CASE("programs with host loops find the host's answer, and every launch is counted") {
  const std::string name = GENERATE("bfs", "stencil", "kmeans");
  const std::string mode = GENERATE("--functional", "--gpu=h100", "--sample");
  CAPTURE(name, mode);
  const Execution run = execute({built_by_cc(name)}, {mode});
  REQUIRE(run.status == 0);
  CHECK(run.launches.size() > 4);
  CHECK(run.out == std::to_string(run.launches.size()) + " launches\n");
  CHECK((run.launches[0]["cycles"] > 0) == (mode != "--functional"));
}

TEST_CASE("the runtime's calls behave as CUDA's do") {
  const std::string family = GENERATE("memory", "errors", "textures");
  CHECK(execute({built_by_cc("api"), family}).status == 0);
}

TEST_CASE("properties and occupancy follow the GPU's settings") {
  CHECK(execute({built_by_cc("api"), "properties"}).out ==
        "Warpline h100: 132 cores, 2048 threads, 232448 shared, 5 blocks of 32\n");
  CHECK_THAT(execute({built_by_cc("api"), "properties"}, {"--set=core.max_blocks=4"}).out, Contains("4 blocks of 4"));
}

TEST_CASE("events measure simulated time, and a cache preference moves the carve-out") {
  const Execution run = execute({built_by_cc("api"), "timing"});
  REQUIRE(run.status == 0);
  CHECK(std::stoi(run.out) > 20000);
  const int submitting = 3000 * 1980 / 1000;  // host.submit_ns
  CHECK(run.launches[0]["cycles"] == std::stoi(run.out) - submitting);
  CHECK(run.launches[0]["occupancy"]["shared_carveout_bytes"] < 228 << 10);
  CHECK(run.launches[1]["occupancy"]["shared_carveout_bytes"] == 228 << 10);
}

TEST_CASE("the program keeps its output and its exit status") {
  const Execution run = execute({built_by_cc("api"), "print", "7"});
  CHECK(run.out == "before\na 2.5 -3\nafter\n");
  CHECK(run.status == 7);
  const Execution crash = execute({built_by_cc("api"), "abort"});
  CHECK(crash.status == 128 + SIGABRT);
  CHECK(crash.launches.size() == 1);
}

TEST_CASE("statistics cover all the programs that a script runs") {
  const Execution run = execute({"sh", "-c", R"("$0" print 0 & "$0" print 0; wait; "$0" print 0)", built_by_cc("api")});
  CHECK(run.status == 0);
  CHECK(run.launches.size() == 3);
}

TEST_CASE("run's reports work under exec") {
  const Scratch scratch;
  REQUIRE(execute({built_by_cc("kmeans")}, {"--html", scratch / "page.html", "--check"}).status == 0);
  CHECK_THAT(read_file(scratch / "page.html"), Contains("assign") && Contains("recentre"));
}

TEST_CASE("a kernel's fault is explained and fails the run, even if the program pays no heed") {
  const Execution run = execute({built_by_cc("api"), "fault"});
  CHECK(run.status == 1);
  CHECK(run.out.empty());
  CHECK_THAT(run.errors, Contains("past the end of buffer 'cudaMalloc #1'") && Contains("api.cu:"));
  const Execution heedless = execute({built_by_cc("api"), "heedless"});
  CHECK(heedless.status == 1);
  CHECK_THAT(heedless.errors, Contains("ignores the fault"));
}

TEST_CASE("an unsupported call stops the program with advice, when it is made") {
  const Execution run = execute({built_by_cc("api"), "unsupported"});
  CHECK(run.status == 2);
  CHECK(run.out == "before\n");
  CHECK_THAT(run.errors, Contains("cudaGraphicsUnregisterResource") && Contains("there is no display"));
}

TEST_CASE("programs that cannot be simulated are told what to do") {
  const Scratch scratch;
  const auto refusal = [&](const std::string& source) {
    REQUIRE(run_program({find_clang(), scratch.write("p.c", source), "-ldl", "-o", scratch / "p"}).status == 0);
    const Execution run = execute({scratch / "p"});
    CHECK(run.status == 2);
    return run.errors;
  };
  CHECK_THAT(refusal(R"(__attribute__((section(".nv_fatbin"))) int code; int main() {})"), Contains("-cudart shared"));
  CHECK_THAT(refusal("#include <dlfcn.h>\n"
                     R"(int main() { void* table; ((void (*)(void**, char*))dlsym(dlopen("libcuda.so.1", RTLD_NOW),
                          "cuGetExportTable"))(&table, "\x6b\xd5\xfb\x6c"); return 0; })"),
             Contains("p has a static CUDA runtime whose symbols were stripped"));
  CHECK_THAT(run_program({built_by_cc("bfs")}).errors, Contains("warpline exec -- "));
  CHECK_THAT(execute({scratch.write("cut", read_file(built_by_cc("bfs")).substr(0, 4000))}).errors,
             Contains("cut short"));
}

TEST_CASE("a fat binary gives its PTX and ptxas's options, and is refused if it is damaged or has no PTX") {
  std::string bytes = cuda::make_fat_binary(".version 7.0", 80, "-dlcm=cg  -maxrregcount 40 ");
  const cuda::DeviceCode code = cuda::read_device_code(bytes, 90);
  CHECK(code.ptx == ".version 7.0");
  CHECK(code.options.honoured.compiler.max_registers == 40);
  CHECK(code.options.honoured.compiler.load_cache == isa::LoadCache::Cg);
  for (size_t length = 0; length < bytes.size(); ++length) CHECK_THROWS(cuda::read_fat_binary(bytes.substr(0, length)));
  bytes[sizeof(cuda::FatHeader)] = 2;
  CHECK_THROWS_WITH(cuda::read_device_code(bytes, 90), Contains("no PTX") && Contains("code=compute_90"));
}

TEST_CASE("each of ptxas's options is honoured, has no effect, or is said not to be modelled") {
  const auto [honoured, not_modelled] = cuda::read_ptxas_options(
      "-v -flcm cv --def-load-cache=ca -dscm=wt --fmad false -maxntid 16,8 -minnctapersm=3 -O3 -m64 -lineinfo "
      "--override-directive-values --suppress-stack-size-warning -O0 -g --register-usage-level 7 -regUsageLevel=5");
  CHECK(honoured.compiler.load_cache == isa::LoadCache::Cv);
  CHECK(honoured.compiler.store_cache == isa::StoreCache::Wt);
  CHECK((honoured.compiler.forces_load_cache && !honoured.compiler.forces_store_cache));
  CHECK((!honoured.compiler.fuse_multiply_add && honoured.overrides_directives));
  CHECK(std::pair(honoured.max_threads, honoured.min_blocks_per_core) == std::pair(128U, 3U));
  CHECK(not_modelled == std::vector<std::string>{"-O0", "-g", "--register-usage-level 7"});
  CHECK_THROWS_WITH(cuda::read_ptxas_options("-dscm=ca"), Contains("-dscm 'ca'"));
}

TEST_CASE("limits and attributes are honoured, or said once not to be") {
  const Execution run = execute({built_by_cc("api", "--Xptxas=-v,-O1"), "limits"});
  CHECK(run.status == 0);
  for (const char* words : {"-O1 is not modelled", "cudaLimitMallocHeapSize is not", "dependent launch is not"}) {
    CHECK_THAT(run.errors, Contains(words));
    CHECK(run.errors.find(words) == run.errors.rfind(words));
  }
}

TEST_CASE("nvcc's compressed fat binaries are read") {
  const std::string method = GENERATE("zstd", "lz4");
  const cuda::DeviceCode code =
      cuda::read_device_code(read_file(kSourceFolder / "test/cuda" / (method + ".fatbin")), 90);
  CHECK_THAT(code.ptx, Contains(".target sm_90") && Contains(".entry _Z1kPf"));
  CHECK(code.options.honoured.compiler.max_registers == 40);
}

TEST_CASE("cc builds several sources in three languages, with nvcc's flags") {
  const Scratch scratch;
  scratch.write("in c/answer.h", "#define ANSWER (BASE + 2)");
  const std::string kernel = scratch.write("k.cu", R"(#include "answer.h"
    __global__ void set(int* to) { *to = ANSWER; }
    extern "C" void run(int* to) { set<<<1, 1>>>(to); })");
  const std::string helper = scratch.write("h.cpp", R"(#include <cuda_runtime.h>
    extern "C" int* make() { int* to; cudaMallocManaged(&to, 4); return to; })");
  const std::string main = scratch.write("m.c", R"(#include <cuda.h>
    int* make(void); void run(int*);
    int main() { int* to = make(); run(to); return cudaThreadSynchronize() + *to; })");
  REQUIRE(run_warpline({"cc", "-c", kernel, "-I", scratch / "in c", "-DBASE=40", "-arch", "sm_35", "-std=c++14",
                        "-maxrregcount=32", "-o", scratch / "k.o"})
              .status == 0);
  REQUIRE(run_warpline({"cc", main, helper, scratch / "k.o", "-O3", "-lm", "-lcudart", "-o", scratch / "p"}).status ==
          0);
  CHECK(execute({scratch / "p"}, {"--functional"}).status == 42);

  const Outcome broken = run_warpline({"cc", kernel, "-o", scratch / "q"});
  CHECK(broken.status == 2);
  CHECK_THAT(broken.errors, Contains("k.cu:1"));
  CHECK_THAT(run_warpline({"cc", main, "-o", main}).errors, Contains("is an input"));
}

}  // namespace warpline::test
