// The other ways in which a program reaches the GPU: the driver, OpenCL and a static runtime.
#include "sim/source/front_end.h"
#include "test/sim/programs.h"

namespace warpline::test {
namespace {

TEST_CASE("the driver links PTX with its options, and shares memory with the runtime") {
  const Execution run = execute({built_by_cc("driver.cpp")});
  CHECK(run.status == 0);
  CHECK(run.launches.size() == 2);
}

TEST_CASE("an OpenCL host runs through the ICD loader, and a build option bypasses the L1") {
  const std::string host = built_by_cc("opencl.cpp", "-lOpenCL");
  const Execution cached = execute({host, "-D SCALE=3 -cl-mad-enable"});
  const Execution bypassed = execute({host, "-DSCALE=3 -cl-nv-dlcm=cg"});
  REQUIRE((cached.status == 0 && bypassed.status == 0));
  CHECK(cached.launches[0]["counters"]["l1.global_load_sector_hits"] > 0);
  CHECK(bypassed.launches[0]["counters"]["l1.global_load_sector_hits"] == 0);
  CHECK(std::stod(cached.out) == Approx(cached.launches[0]["cycles"].get<double>() / 1.98).margin(2));
}

TEST_CASE("a static runtime is redirected, in a program and in a library that it opens") {
  const Scratch scratch;
  // The calls that NVIDIA's library would have put there.
  const std::string runtime = scratch.write("runtime.c", R"(
    #pragma GCC visibility push(hidden)
    void __cudaRegisterFatBinary() {}
    int cudaDeviceGetAttribute(int* value, int attribute, int device) { return 999; }
    int cudaOwnHelper(void) { return 1000; }
    __attribute__((visibility("default"))) int count_cores() {
      int cores = 0;
      return cudaDeviceGetAttribute(&cores, 16, 0) + cores + cudaOwnHelper();
    })");
  const std::string main = scratch.write("main.c", R"(#include <dlfcn.h>
    #include <stdio.h>
    int count_cores();
    int main(int count, char** words) {
      printf("%d %d", count_cores(), ((int (*)())dlsym(dlopen(words[1], RTLD_NOW), "count_cores"))());
    })");
  REQUIRE(run_program({find_clang(), "-shared", "-fPIC", runtime, "-o", scratch / "library.so"}).status == 0);
  REQUIRE(run_program({find_clang(), main, runtime, "-ldl", "-o", scratch / "program"}).status == 0);
  CHECK(execute({"sh", "-c", R"("$0" "$1"; true)", scratch / "program", scratch / "library.so"}).out == "1132 1132");
}

TEST_CASE("our runtime is loaded even where a path leads to another") {
  const Scratch scratch;
  const std::string other = scratch / "libcudart.so.12";
  const std::string source = scratch.write("other.c", "int cudaGetDeviceCount(int* count) { return 99; }");
  const std::string main =
      scratch.write("main.c", "int cudaGetDeviceCount(int*); int main() { int n; return cudaGetDeviceCount(&n); }");
  REQUIRE(run_program({find_clang(), "-shared", "-Wl,-soname,libcudart.so.12", source, "-o", other}).status == 0);
  REQUIRE(run_program({find_clang(), main, other, "-Wl,--disable-new-dtags,-rpath," + scratch.path().string(), "-o",
                       scratch / "p"})
              .status == 0);
  CHECK(run_program({scratch / "p"}).status == 99);
  CHECK(execute({"sh", "-c", R"("$0" || exit 1)", scratch / "p"}).status == 0);
}

}  // namespace
}  // namespace warpline::test
