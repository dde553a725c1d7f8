// Host threads, and the functional executor on them.
#include "isa/base/workers.h"

#include <catch2/catch.hpp>
#include <numeric>
#include <random>

#include "isa/exec/footprint.h"
#include "test/isa/run_ptx.h"

namespace warpline::isa::testing {
namespace {

// Enough work for threads to pay. Each block leaves %r0 in its own word.
std::string in_each_block(const std::string& body) {
  return "mov.u32 %r1, %ctaid.x; mad.wide.u32 %mine, %r1, 4, %out; mov.u32 %r2, 0; "
         "L: add.u32 %r2, %r2, 1; mad.lo.u32 %r0, %r0, 3, %r1; setp.lt.u32 %p0, %r2, 300; @%p0 bra L;" +
         body;
}

}  // namespace

TEST_CASE("workers share each number once, and the earliest failure comes out") {
  Workers workers(GENERATE(1, 3));
  std::vector<int> visits(1000);
  workers.share(10, visits.size(), [&](u32, u64 first, u64 end) {
    for (u64 i = first; i < end; ++i) ++visits[i];
  });
  CHECK(std::ranges::count(visits, 1) == 990);
  CHECK(std::reduce(visits.begin(), visits.begin() + 10) == 0);
  const auto fail_from_400 = [](u32, u64 first, u64 end) {
    if (end > 400) throw std::runtime_error(std::to_string(std::max<u64>(first, 400)));
  };
  CHECK_THROWS_WITH(workers.share(0, 1000, fail_from_400), "400");
}

TEST_CASE("functional blocks give the same on several threads, with atomics and faults too") {
  const std::string body = GENERATE(as<std::string>(), "", "atom.global.add.u32 %r0, [%out + 4092], 1;",
                                    "cvt.rn.f32.u32 %r3, %r0; red.global.add.f32 [%out + 4092], %r3;",
                                    "st.relaxed.gpu.u32 [%out + 4092], %r1;");
  Workers workers(4);
  const PtxRun alone = run_ptx(in_each_block(body), {.blocks = 1000});
  const PtxRun shared = run_ptx(in_each_block(body), {.blocks = 1000, .options = {&workers}});
  CHECK(shared.out == alone.out);
  CHECK(shared.instructions == alone.instructions);
  CHECK_THAT(fault_in(in_each_block("setp.ge.u32 %p1, %r1, 240; @%p1 trap;"), {.blocks = 1000, .options = {&workers}}),
             Catch::Contains("block (240,0,0)"));
}

TEST_CASE("a footprint lists the sectors that were touched, and undoes what was written") {
  GlobalMemory memory;
  const Allocation buffer = memory.allocate(1 << 16, "buffer");
  std::mt19937 random(GENERATE(1, 2, 3));
  std::generate_n(buffer.host, buffer.bytes, std::ref(random));
  const std::vector<u8> before(buffer.host, buffer.host + buffer.bytes);
  Footprint footprint(memory, 2);
  footprint.begin_trial();
  std::set<u64> touched, written;
  for (u32 access = 0; access < 40; ++access) {
    const bool writes = random() % 2;
    const LaneMask lanes = random();
    const u64 first = random() % 8192 * 4, stride = u64{4} << random() % 7;
    std::array<u64, kWarpLanes> addresses;
    for (u32 lane = 0; lane < kWarpLanes; ++lane) addresses[lane] = buffer.address + first + lane * stride;
    footprint.recorder(access % 2).note(addresses, lanes, access, writes);
    for (const u32 lane : Bits(lanes)) {
      touched.insert(addresses[lane] / 32);
      if (writes) written.insert(addresses[lane] / 32), ++*buffer.host_at(addresses[lane]);
    }
    if (access % 16 == 0) footprint.end_step();
  }
  footprint.recorder(0).note(buffer.address + 60'004, 200, 0, false);
  for (u64 byte = 60'004; byte < 60'204; ++byte) touched.insert((buffer.address + byte) / 32);
  footprint.end_step();

  std::set<u64> listed, listed_written;
  for (const Footprint::Use use : footprint.uses()) {
    for (const u32 sector : Bits<u32>(use.touched)) listed.insert(use.address() / 32 + sector);
    for (const u32 sector : Bits<u32>(use.written)) listed_written.insert(use.address() / 32 + sector);
  }
  CHECK(listed == touched);
  CHECK(listed_written == written);
  footprint.undo_trial();
  CHECK(std::ranges::equal(before, std::span(buffer.host, buffer.bytes)));
}

}  // namespace warpline::isa::testing
