#include "isa/exec/system_calls.h"

#include <fmt/format.h>
#include <fmt/printf.h>

#include "isa/base/real_formats.h"
#include "isa/exec/access.h"

namespace warpline::isa {
namespace {

class ThreadMemory {
 public:
  ThreadMemory(const Instruction& in, const Warp& warp, u32 lane, const PeekByte& peek)
      : in_(in), warp_(warp), lane_(lane), peek_(peek) {}

  u64 read(u64 generic, u32 bytes) const {
    u64 value = 0;
    for (u32 i = 0; i < bytes; ++i) {
      const u64 window = ((generic + i) >> 32) - window_of(Space::Global);
      const Space space = window < static_cast<u64>(Space::Generic) ? static_cast<Space>(window) : Space::Global;
      const u64 address = space == Space::Global ? generic + i : (generic + i) & low_bits(32);
      check_address({.kind = Kind::Load, .origin = in_.origin, .bytes = 1}, warp_, lane_, space, address, 1);
      value |= u64{peek_(lane_, space, address)} << 8 * i;
    }
    return value;
  }

  std::string string_at(u64 generic) const {
    if (generic == 0) return "(null)";
    std::string text;
    while (const auto c = static_cast<char>(read(generic + text.size(), 1))) text += c;
    return text;
  }

 private:
  const Instruction& in_;
  const Warp& warp_;
  u32 lane_;
  const PeekByte& peek_;
};

double real_of(u64 bits, u32 bytes) {
  if (bytes == 8) return std::bit_cast<double>(bits);
  return bytes == 4 ? std::bit_cast<float>(static_cast<u32>(bits)) : single_from_half(bits);
}

// Arguments lie one after another, each aligned to its size.
class Printer {
 public:
  Printer(const ThreadMemory& memory, u64 format, u64 arguments) : memory_(memory), format_(format), next_(arguments) {}

  std::string print(std::string_view format) {
    std::string text;
    for (size_t at = 0; at < format.size();) {
      const size_t end = format[at] == '%' ? format.find_first_not_of("#0- +123456789.*hlzjtv", at + 1) : at;
      if (end == at || end == std::string_view::npos) {
        text += format[at++];
        continue;
      }
      text += convert(format.substr(at, end + 1 - at));
      at = end + 1;
    }
    return text;
  }

  u32 arguments_used() const { return used_; }

 private:
  u64 take(u32 bytes) {
    ++used_;
    next_ = round_up(next_, bytes) + bytes;
    return memory_.read(next_ - bytes, bytes);
  }

  // OpenCL's strings lie in constant memory, as its format does, and are passed by their address there.
  u64 generic_string(u64 address) const {
    const u64 window = join_words(0, window_of(Space::Constant));
    return (format_ ^ window) >> 32 == 0 && address >> 32 == 0 ? window + address : address;
  }

  // OpenCL's "%.2v4hlf": the lanes, and then their size as hh, h, hl or l. Three lanes take the room of four.
  std::string convert_vector(const std::string& spec) {
    const size_t v = spec.find('v'), digits_end = spec.find_first_not_of("0123456789", v + 1);
    const std::string size = spec.substr(digits_end, spec.size() - 1 - digits_end);
    const std::string plain = spec.substr(0, v) + spec.back();
    const u32 lanes = std::atoi(&spec[v + 1]), bytes = size == "hh" ? 1 : size == "h" ? 2 : size == "l" ? 8 : 4;
    if (lanes < 2 || lanes > 16) return spec;
    const u32 room = std::bit_ceil(lanes) * bytes, spare_bits = 64 - 8 * bytes;
    ++used_;
    next_ = round_up(next_, room) + room;
    std::string text;
    for (u32 lane = 0; lane < lanes; ++lane) {
      const u64 bits = memory_.read(next_ - room + u64{lane} * bytes, bytes);
      if (lane) text += ',';
      if (spec.back() == 'd' || spec.back() == 'i') {
        text += fmt::sprintf(plain, static_cast<s64>(bits << spare_bits) >> spare_bits);
      } else if (std::string_view("uoxX").find(spec.back()) != std::string_view::npos) {
        text += fmt::sprintf(spec.substr(0, v) + "ll" + spec.back(), bits);
      } else {
        text += fmt::sprintf(plain, real_of(bits, bytes));
      }
    }
    return text;
  }

  std::string convert(std::string_view written) {
    constexpr u64 kWidest = 4096;
    std::string spec;
    u64 number = 0;
    for (const char c : written) spec += c == '*' ? std::to_string(static_cast<s32>(take(4))) : std::string(1, c);
    for (const char c : spec) {
      number = c >= '0' && c <= '9' ? number * 10 + (c - '0') : 0;
      if (number > kWidest) return spec;
    }
    const auto is_one_of = [&](std::string_view letters) {
      return letters.find(spec.back()) != std::string_view::npos;
    };
    const bool wide = spec.find_first_of("lzjt") != std::string::npos;
    try {
      if (spec.find('v') != std::string::npos) return convert_vector(spec);
      if (is_one_of("%")) return "%";
      if (is_one_of("s")) return fmt::sprintf(spec, memory_.string_at(generic_string(take(8))));
      if (is_one_of("p")) return fmt::format("{:#x}", take(8));
      if (is_one_of("fFeEgGaA")) return fmt::sprintf(spec, std::bit_cast<double>(take(8)));
      if (is_one_of("diuoxXc"))
        return wide ? fmt::sprintf(spec, take(8)) : fmt::sprintf(spec, static_cast<s32>(take(4)));
    } catch (const fmt::format_error&) {
      return spec;
    }
    return spec;
  }

  const ThreadMemory& memory_;
  u64 format_, next_;
  u32 used_ = 0;
};

}  // namespace

void run_system_call(const Instruction& in, Warp& warp, LaneMask lanes, const PeekByte& peek) {
  for (const u32 lane : Bits(lanes)) {
    const ThreadMemory memory(in, warp, lane, peek);
    const std::string text = memory.string_at(warp.wide(in.src.data(), lane));
    const u64 second = warp.wide(&in.src[2], lane);
    if (in.is("assert")) {
      warp.fault(
          in, lane,
          fmt::format("assertion `{}` failed at {}:{}", text, memory.string_at(second), warp.row(in.src[4])[lane]));
    }
    Printer printer(memory, warp.wide(in.src.data(), lane), second);
    const std::string line = printer.print(text);
    if (warp.launch->print) warp.launch->print(line);
    if (!in.dst.empty()) warp.row(in.dst[0])[lane] = printer.arguments_used();
  }
}

}  // namespace warpline::isa
