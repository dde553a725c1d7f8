#include "arch/memory/dram.h"

#include <tlm_utils/simple_target_socket.h>

#include <catch2/catch.hpp>

#include "test/arch/bench.h"

namespace warpline::arch::testing {
namespace {

struct DramBench : Bench {
  // One bank. At 1000 MHz a nanosecond is a cycle, and a burst takes four.
  DramBench() { config.dram = {.gigabytes_per_second = 8, .banks = 1, .refresh_ns = 0}; }

  void build() {
    map.emplace(config);
    dram.emplace("dram", partition, config, *map, clock, 0);
    bridge.socket(dram->socket);
    script.to(bridge);
  }

  TlmClock clock{engine.period()};
  MemoryBridge bridge{"bridge", partition, clock, bytes, 0, false};
  std::optional<AddressMap> map;
  std::optional<DramChannel> dram;
};

// Keeps to the base protocol as DRAMSys does: it ignores what its calls return, and gives the next response only after
// a call with END_RESP. It also leaves the DMI hint set, which an initiator must clear.
struct StrictMemory final : sc_core::sc_module {
  SC_HAS_PROCESS(StrictMemory);
  explicit StrictMemory(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.register_nb_transport_fw(this, &StrictMemory::transport);
    SC_METHOD(step);
    sensitive << due.get_event() << response_ended;
  }

  tlm::tlm_sync_enum transport(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
    if (phase == tlm::END_RESP) {
      is_responding = false;
      ++ended;
      response_ended.notify(delay);
      return tlm::TLM_ACCEPTED;
    }
    stale_hints += payload.is_dmi_allowed();
    due.notify(payload, delay + sc_core::sc_time(100, sc_core::SC_NS));
    phase = tlm::END_REQ;
    return tlm::TLM_UPDATED;
  }
  void step() {
    tlm::tlm_generic_payload* payload = is_responding ? nullptr : due.get_next_transaction();
    if (!payload) return;
    is_responding = true;
    payload->set_response_status(tlm::TLM_OK_RESPONSE);
    payload->set_dmi_allowed(true);
    tlm::tlm_phase phase = tlm::BEGIN_RESP;
    sc_core::sc_time delay = sc_core::SC_ZERO_TIME;
    socket->nb_transport_bw(*payload, phase, delay);
  }

  tlm_utils::simple_target_socket<StrictMemory> socket{"socket"};
  tlm_utils::peq_with_get<tlm::tlm_generic_payload> due{"due"};
  sc_core::sc_event response_ended;
  bool is_responding = false;
  u32 ended = 0, stale_hints = 0;
};

}  // namespace

TEST_CASE_METHOD(Bench, "a foreign memory has many requests at once, and each of its responses is ended by a call") {
  MemoryBridge bridge("bridge", partition, TlmClock(engine.period()), bytes, 0, true);
  StrictMemory memory("memory");
  bridge.socket(memory.socket);
  script.to(bridge);
  engine.longest_lead = 8;
  std::vector<const Word*> words(100);
  for (size_t i = 0; i < words.size(); ++i) words[i] = &script.read(i < 50 ? 1 : 1000, base + 128 * i);
  engine.run(1, {.between_rounds = [&] { REQUIRE(engine.now() < 2000); }});
  CHECK(words[49]->answered < 120);
  CHECK(std::tuple(memory.ended, memory.stale_hints) == std::tuple(100, 0));
}

TEST_CASE_METHOD(DramBench, "a read takes longer if its row is closed, and longer still if another is open") {
  build();
  const Word &closed = script.read(100, base), &open = script.read(500, base + 32);
  const Word& conflicting = script.read(900, base + config.dram.row_bytes);
  run();
  const Cycle from_open_row = 4 + config.dram.latency;
  CHECK(open.answered - open.sent == from_open_row);
  CHECK(closed.answered - closed.sent == from_open_row + 14);
  CHECK(conflicting.answered - conflicting.sent == from_open_row + 14 + 14);
}

TEST_CASE_METHOD(DramBench, "FR-FCFS serves the open row first, and FCFS does not") {
  const bool reorders = GENERATE(false, true);
  config.dram.scheduler = reorders ? "fr_fcfs" : "fcfs";
  build();
  for (u64 i = 0; i < 8; ++i) script.read(1, base + i % 2 * config.dram.row_bytes + 32 * i);
  run();
  CHECK(partition.counters[Counter::DramRowMisses] == (reorders ? 2 : 8));
}

TEST_CASE("FR-FCFS picks the request that can go soonest; of those, one for an open row; of those, the oldest") {
  using Queue = DramScheduler::Queue;
  u64 draws = 0;
  const auto below = [&](u32 end) { return static_cast<u32>(split_mix(1, draws++) % end); };
  for (u32 round = 0; round < 500; ++round) {
    std::vector<Queue::Bank> banks(4);
    for (Queue::Bank& bank : banks) bank = {below(4), below(30), 80 + below(30), 60 + below(30)};
    std::vector<Queue::Request> requests(1 + below(12));
    Cycle arrival = 50;
    for (Queue::Request& request : requests) {
      request = {arrival += below(5), below(4), static_cast<u8>(below(4)), 1, below(2) == 0};
    }
    const Queue queue{requests, banks, 100, {100 + below(2), 100 + below(2)}};
    const auto rank = [&](size_t index) {
      return std::pair(queue.outlook(index).delay, !queue.outlook(index).row_hit);
    };
    size_t best = 0;
    for (size_t index = 1; index < queue.size(); ++index) best = rank(index) < rank(best) ? index : best;
    REQUIRE(Registry<DramScheduler>::make("fr_fcfs", DramConfig{})->pick(queue) == best);
  }
}

TEST_CASE_METHOD(DramBench, "a full queue pushes back, and the bus sets the pace") {
  config.dram.queue = 2;
  build();
  std::vector<const Word*> words(40);
  for (size_t i = 0; i < words.size(); ++i) words[i] = &script.read(1, base + 32 * i);
  run();
  CHECK(words.back()->answered - words.front()->answered == 4 * (words.size() - 1));
  CHECK(partition.counters[Counter::DramReadBytes] == 32 * words.size());
  CHECK(partition.counters[Busy::DramBus] == 4 * words.size() * Throughput::kOneCycle);
}

}  // namespace warpline::arch::testing
