// What a command does to the files and processes around it.
#include <unistd.h>

#include <csignal>

#include "test/sim/explain/kernels.h"
#include "test/sim/small_workloads.h"

namespace warpline::test {
namespace {

using Catch::Contains;
namespace fs = std::filesystem;

// Runs a line of shell in the folder, with Warpline as $0.
Outcome run_in(const Scratch& scratch, const std::string& line) {
  return run_program({"bash", "-c", "cd \"$1\" && " + line, kExecutable, scratch.path()});
}

bool has_ended(const std::string& process) { return kill(std::stoi(process), 0) != 0; }

}  // namespace

TEST_CASE("no command overwrites a file that it has read, by whatever name") {
  const auto [input, line] = GENERATE(table<std::string, std::string>({
      {"k.yaml", "compare k.yaml --json k.yaml"},
      {"k.ptx", "compare k.yaml --per-load --write-ptx k.ptx"},
      {"k.ptx", "run k.yaml --csv link"},
      {"k.ptx", "run k.yaml --json /dev/stdout >>k.ptx"},
      {"base.yaml", "run k.yaml --gpu mine.yaml --html base.yaml"},
      {"job.sh", "exec --json job.sh -- sh job.sh"},
      {"base.yaml", "exec --json base.yaml -- cat <base.yaml"},
      {"my value.h", "cc main.c -o 'my value.h'"},
      {"my value.h", "cc -c main.c -o 'my value.h'"},
      {"results.csv", "sweep results.csv --output ."},
  }));
  INFO(line);
  const Scratch scratch;
  SmallKernel{}.write(scratch);
  fs::create_symlink("k.ptx", scratch / "link");
  scratch.write("base.yaml", "extends: h100");
  scratch.write("mine.yaml", "extends: base.yaml");
  scratch.write("job.sh", "exit 0");
  scratch.write("my value.h", "#define VALUE 0\n");
  scratch.write("main.c", "#include \"my value.h\"\nint main(void) { return VALUE; }\n");
  scratch.write("results.csv", "{workloads: k.yaml, gpus: h100}");
  const std::string before = read_file(scratch / input);
  const Outcome outcome = run_in(scratch, "\"$0\" " + line);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.errors, Contains("it is an input"));
  CHECK(read_file(scratch / input) == before);
}

TEST_CASE("two outputs cannot share a file") {
  const Scratch scratch;
  SmallKernel{}.write(scratch);
  for (const std::string line : {"run k.yaml --json a --csv ./a", "compare k.yaml --json a --html a"})
    CHECK_THAT(run_in(scratch, "\"$0\" " + line).errors, Contains("named for two outputs"));
}

TEST_CASE("a full disk is an error for every output, and replaces nothing") {
  const Scratch scratch;
  kBusyKernel.write(scratch);
  for (const std::string flag : {"--json", "--html", "--trace", "--vcd", "--csv", "--log-file"}) {
    INFO(flag);
    scratch.write("old", "earlier");
    const Outcome cut = run_in(scratch, "ulimit -f 1; \"$0\" run k.yaml -q " + flag + " old");
    CHECK(cut.status == 2);
    CHECK_THAT(cut.errors, Contains("cannot write 'old': File too large"));
    CHECK(read_file(scratch / "old") == "earlier");
  }
  scratch.write("study.yaml", "{workloads: k.yaml, gpus: h100}");
  for (const std::string line : {"run k.yaml --csv old >/dev/full", "run k.yaml --csv old >&-", "gpus >/dev/full",
                                 "sweep study.yaml >/dev/full", "exec --json old -- true 2>/dev/full"}) {
    INFO(line);
    CHECK(run_in(scratch, "\"$0\" " + line).status == 2);
    CHECK(read_file(scratch / "old") == "earlier");
  }
}

TEST_CASE("an output keeps the permissions of the file that it replaces") {
  const Scratch scratch;
  fs::permissions(scratch.write("private", "old"), fs::perms::owner_read | fs::perms::owner_write);
  CHECK(fs::status(scratch.write("private", "new")).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("what a killed process had not committed is removed by the next that writes there") {
  const Scratch scratch, elsewhere;
  const pid_t writer = fork();
  if (writer == 0) {
    OutputFile closed(scratch / "a"), open(scratch / "b");
    closed.close();
    raise(SIGKILL);
  }
  REQUIRE(wait_for_process(writer) == 128 + SIGKILL);
  CHECK_FALSE(fs::is_empty(scratch.path()));
  fs::remove(scratch.write("c", ""));
  CHECK(fs::is_empty(scratch.path()));
}

TEST_CASE("a program's descendants end with exec, however it ends") {
  const int signal = GENERATE(SIGTERM, SIGKILL);
  const Scratch scratch;
  scratch.write("job.sh", "echo $1 >warpline; setsid sleep 600 & echo $! >new; mv new child; wait");
  const pid_t shell = start_process(
      {"bash", "-c", "cd \"$1\"; (exec \"$0\" exec -- sh job.sh $BASHPID); sleep 600", kExecutable, scratch.path()},
      scratch / "said", scratch / "said");
  REQUIRE(eventually([&] { return fs::exists(scratch / "child"); }));
  kill(std::stoi(read_file(scratch / "warpline")), signal);
  CHECK(eventually([&] { return has_ended(read_file(scratch / "child")); }));
  kill(shell, SIGTERM);
  wait_for_process(shell);
}

TEST_CASE("a program that cannot be started is reported with the cause") {
  CHECK_THAT(refusal_of([] { start_process({"/nonexistent"}); }), Contains("No such file"));
}

}  // namespace warpline::test
