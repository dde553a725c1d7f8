// Runs a workload with a TLM-2.0 memory of fixed latency in place of Warpline's DRAM:  tlm_memory sum_passes.yaml
#include <tlm_utils/peq_with_get.h>
#include <tlm_utils/simple_target_socket.h>

#include <iostream>

#include "arch/memory/external_memory.h"
#include "sim/workload/runner.h"

using namespace warpline;

namespace {

class FixedLatencyMemory : public sc_core::sc_module {
 public:
  FixedLatencyMemory(const sc_core::sc_module_name& name, arch::MemoryChannel& channel, double nanoseconds, u64& bytes)
      : sc_module(name), latency_(nanoseconds, sc_core::SC_NS), bytes_read_(bytes) {
    socket_.register_nb_transport_fw(this, &FixedLatencyMemory::transport);
    channel.socket.bind(socket_);
    SC_THREAD(respond);
  }

 private:
  SC_HAS_PROCESS(FixedLatencyMemory);

  // Each request ends at once, so any number can be under way.
  tlm::tlm_sync_enum transport(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
    if (phase == tlm::END_RESP) {
      response_ended_.notify(delay);
      return tlm::TLM_COMPLETED;
    }
    if (payload.is_read()) bytes_read_ += payload.get_data_length();
    under_way_.notify(payload, delay + latency_);
    phase = tlm::END_REQ;
    return tlm::TLM_UPDATED;
  }

  // The base protocol allows one response at a time.
  void respond() {
    for (;; wait(under_way_.get_event())) {
      while (tlm::tlm_generic_payload* payload = under_way_.get_next_transaction()) {
        payload->set_response_status(tlm::TLM_OK_RESPONSE);
        tlm::tlm_phase phase = tlm::BEGIN_RESP;
        sc_core::sc_time delay = sc_core::SC_ZERO_TIME;
        if (socket_->nb_transport_bw(*payload, phase, delay) == tlm::TLM_ACCEPTED) wait(response_ended_);
      }
    }
  }

  tlm_utils::simple_target_socket<FixedLatencyMemory> socket_{"socket"};
  tlm_utils::peq_with_get<tlm::tlm_generic_payload> under_way_{"under_way"};
  sc_core::sc_event response_ended_;
  sc_core::sc_time latency_;
  u64& bytes_read_;
};

void simulate(const Workload& workload, double nanoseconds) {
  u64 bytes_read = 0;
  DeviceOptions options;
  options.memory = [&](arch::MemoryChannel& channel) {
    return std::make_shared<FixedLatencyMemory>(sc_core::sc_gen_unique_name("memory"), channel, nanoseconds,
                                                bytes_read);
  };
  Device device(load_gpu("h100"), options);
  WorkloadRunner runner(device, workload);
  runner.run();

  u64 checksum = 0;
  for (const u8 byte : runner.contents(workload.buffers.back().name)) checksum = checksum * 31 + byte;
  std::cout << "latency " << nanoseconds << " ns, read " << bytes_read << " bytes, checksum " << checksum << ", cycles "
            << device.results().back().cycles << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw InputError("usage: tlm_memory WORKLOAD.yaml");
  const Workload workload = load_workload(argv[1]);
  for (const double nanoseconds : {50, 500}) simulate(workload, nanoseconds);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
