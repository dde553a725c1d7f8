// Seeded random kernels without races: every executor, on every GPU, must leave the same words in `out`.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string>

#include "isa/base/lanes.h"

namespace warpline::test {

// `k(in, out)`. `in` holds `in_words` words of any value; `out` holds `out_words`, and starts as zeros.
// Texture 1 must be `in`, as linear memory of u32.
struct RandomKernel {
  std::string ptx;
  u32 blocks = 0, threads = 0;
  u32 in_words = 0, out_words = 0;
};

// What a kernel may ask of the GPU.
struct KernelFeatures {
  bool independent_threads = true;  // a lane may wait for another of its warp that is on a different path
  bool hopper_units = true;         // wgmma, bulk copies and clusters
};

class RandomKernelWriter {
 public:
  explicit RandomKernelWriter(u64 seed, KernelFeatures features = {})
      : seed_(seed), words_(4 + below(40)), features_(features) {}

  RandomKernel write(u32 statements) {
    const u32 blocks = 1 + below(4), threads = 32 * (1 + below(4));
    has_warpgroup_ = features_.hopper_units && threads == 128;
    for (u32 word = 0; word < words_; ++word) line("ld.global.u32 %v{}, [%row+{}];", word, 4 * word);
    for (u32 i = 0; i < 4; ++i) {
      line("mov.b64 %w{0}, {{%v{0}, %v{1}}}; cvt.rn.f32.s16 %f{0}, %v{0}; setp.lt.s32 %p{0}, %v{0}, 0;", i, 3 - i);
      line("mad.lo.u32 %u{0}, %block, {1}, {0};", i, below(9));
    }
    for (u32 word = 0; word < 8; ++word) line("st.local.u32 [table+{}], %v{};", 4 * word, word % 4);
    for (u32 left = statements; left > 0; --left) {
      may_leave_ = may_leave_ || left < statements / 4;
      statement(0, !may_leave_);
    }
    for (u32 i = 0; i < 4; ++i) {
      line("mov.b64 {{%a, %b}}, %w{0}; mov.b32 %c, %f{0}; lop3.b32 %a, %a, %b, %c, 0x96; @%p{0} add.u32 %a, %a, %u{0};",
           i);
      line("add.u32 %v{0}, %v{0}, %a;", i);
    }
    for (u32 word = 0; word < words_; ++word) line("st.global.u32 [%own+{}], %v{};", 4 * (8 + word), word);
    return {std::string(kHead) + text_ + "$end: ret;\n}\n", blocks, threads, kInWords,
            kCounters + blocks * threads * kOwnWords};
  }

 private:
  static constexpr u32 kInWords = 2048, kCounters = 32, kOwnWords = 64;
  static constexpr std::string_view kHead = R"(.version 8.5
.target sm_90a
.address_size 64
.func (.reg .b32 result) mix(.reg .b32 x, .reg .b32 depth) {
  .reg .b32 y, less; .reg .pred done;
  mad.lo.u32 result, x, x, depth; setp.eq.u32 done, depth, 0; @done ret;
  sub.u32 less, depth, 1; call (y), mix, (result, less); xor.b32 result, y, x; ret;
}
.visible .entry k(.param .u64 in, .param .u64 out) {
.reg .b32 %v<44>, %u<4>, %i<4>, %n<4>, %k<4>, %m<8>, %a, %b, %c, %t, %id, %block, %threads, %slot; .reg .b16 %h;
.reg .b64 %w<4>, %x, %in, %out, %row, %own, %pair, %texture; .reg .f32 %f<4>, %g; .reg .f64 %d, %e; .reg .pred %p<4>, %q;
.local .align 16 .b32 table[8]; .shared .align 128 .b32 tile[512]; .shared .align 8 .b64 gate, gates[128];
ld.param.u64 %in, [in]; ld.param.u64 %out, [out];
mov.u32 %t, %tid.x; mov.u32 %block, %ctaid.x; mov.u32 %threads, %ntid.x; mad.lo.u32 %id, %block, %threads, %t;
mad.wide.u32 %row, %id, 8, %in; mad.wide.u32 %own, %id, 256, %out; add.u64 %own, %own, 128;
and.b32 %a, %id, -2; mad.wide.u32 %pair, %a, 256, %out; add.u64 %pair, %pair, 128; mov.u64 %texture, 1;
mov.u32 %slot, tile; mad.lo.u32 %slot, %t, 16, %slot;
)";

  u32 below(u32 bound) { return split_mix(seed_, draws_++) % bound; }
  std::string one_of(std::initializer_list<const char*> choices) { return choices.begin()[below(choices.size())]; }
  std::string label() { return fmt::format("$L{}", labels_++); }

  // Fills in the $-marks from left to right: $v a word, $s a source, $w a pair, $f a real, $p a predicate, $u a uniform
  // word, $k a small number, and $(a|b) a choice.
  void emit(std::string_view pattern) {
    for (size_t at = 0; at < pattern.size(); ++at) {
      if (pattern[at] != '$' || pattern[at + 1] == 'L' || pattern[at + 1] == 'e') {
        text_ += pattern[at];
      } else if (const char mark = pattern[++at]; mark == '(') {
        std::string_view choices = pattern.substr(at + 1, pattern.find(')', at) - at - 1);
        at += choices.size() + 1;
        for (u32 skip = below(std::ranges::count(choices, '|') + 1); skip > 0; --skip)
          choices.remove_prefix(choices.find('|') + 1);
        text_ += choices.substr(0, choices.find('|'));
      } else if (mark == 'k') {
        text_ += std::to_string(below(32));
      } else if (mark == 's' && below(3) == 0) {
        text_ += one_of({"0", "1", "4", "255", "-1", "0x80000000", "1664525", "%u0", "%u1", "%threads"});
      } else {
        text_ += mark == 'v' || mark == 's' ? fmt::format("%v{}", below(words_)) : fmt::format("%{}{}", mark, below(4));
      }
    }
    text_ += '\n';
  }

  template <class... Arguments>
  void line(std::string_view format, const Arguments&... arguments) {
    emit(fmt::vformat(format, fmt::make_format_args(arguments...)));
  }

  void compute() {
    emit(one_of({
        "$(add.u32|sub.u32|xor.b32|mul.lo.u32|mul.hi.s32|min.s32|max.u32|div.u32|rem.s32) $v, $s, $s;",
        "$(add.u32|sub.u32|mul.lo.s32) %a, $v, $s; $(add|sub).u32 $v, $(%a, %v0|%v1, %a|%a, 7);",
        "$(shl.b32|shr.u32|shr.s32) %a, $v, $k; $(add.u32|xor.b32|shl.b32) $v, %a, $s;",
        "$(and|or|xor).b32 %a, $v, $s; not.b32 %b, $v; $(and|or|xor).b32 %c, %a, %b; xor.b32 $v, %c, $s;",
        "@$(|!)$p $(add.u32|mul.lo.u32|xor.b32) $v, $v, $s;",
        "mov.b32 %a, %v0; mov.b32 %v0, %v1; mov.b32 %v1, %a; mov.b32 $v, $s;",
        "add.u32 %a, $v, $s; selp.b32 $v, $(%a, %v2|%v3, %a), $p;",
        "setp.$(lt.s32|ge.u32|ne.b32) %q, $v, $s; $(and|or|xor).pred $p, %q, $p;",
        "and.b32 %a, $v, $k; setp.$(eq|ne).u32 $p, %a, 0; not.pred $p, $p;",
        "$(add.u32|mul.lo.u32|xor.b32|shl.b32) $u, $u, $k; add.u32 $v, $v, $u;",
        "$(add.u64|sub.s64|mul.lo.u64|xor.b64|min.s64) $w, $w, $(%w0|%w1|12|-5|0x100000001);",
        "cvt.$(u64.u32|s64.s32) %x, $v; $(shl.b64|shr.s64|shr.u64) %x, %x, $(1|3|31|32|40); add.u64 $w, $w, %x;",
        "shl.b64 %x, $w, 32; shr.s64 $w, %x, $(0|1|29|32|33);",
        "mul.wide.$(u32|s32) %x, $v, $s; add.u64 %x, %x, $w; $(mov.b64 %w2|cvt.u32.u64 %v1), %x;",
        "setp.lt.$(s64|u64) $p, $w, $w; selp.b64 $w, $w, $w, $p;",
        "add.cc.u32 $v, $v, $s; addc.u32 $v, $v, $s;",
        "mul.f32 %g, $f, $(0f3F400000|%f0); $(|neg.f32 %g, %g;) $(add|sub).f32 $f, $(%g, %f1|%f2, %g);",
        "cvt.rn.f32.s32 %g, $v; $(abs|neg).f32 %g, %g; $(max|div.rn|add).f32 $f, %g, $f;",
        "cvt.rn.f64.u32 %d, $v; sqrt.rn.f64 %e, %d; neg.f64 %d, %d; fma.rn.f64 %d, %e, %e, %d; mov.b64 $w, %d;",
        "cvt.u16.u32 %h, $v; add.u16 %h, %h, 77; cvt.$(u32.u16|s32.s16) $v, %h;",
        ("$(dp4a.u32.s32|prmt.b32|vabsdiff4.u32.u32.u32.add|vadd.u32.s32.u32.min|shf.l.wrap.b32|fma.rn.f16x2) %a, $v, "
         "$v, $v; and.b32 $v, %a, $(255|65535|-1);"),
        ("$(cvt.pack.sat.u8.s32.b32 %a, %v0, %v1, %v2|cvt.rn.f16x2.f32 %a, %f0, %f1|cvt.sat.u8.s32 %a, %v3); "
         "and.b32 $v, %a, $(255|65535);"),
        "activemask.b32 %a; mov.u32 %b, %lanemask_eq; and.b32 $v, %a, %b;",
        "mov.u32 %a, %clock; or.b32 %a, %a, 1; setp.eq.u32 %q, %a, 0; @%q trap;",
    }));
  }

  void touch_memory() {
    emit(one_of({
        "and.b32 %a, $(%v0|%v1|%u2), 511; mad.wide.u32 %x, %a, 4, %in; add.u64 %x, %x, 40; "
        "ld$(|.global|.global.nc|.global.cg|.volatile.global).$(u32|u8|s16) $v, [%x+$(0|4|-8)];",
        "st.global.u32 [%own+$(0|4|8)], $s; $(|@%p1) ld.global.u32 $v, [%own+$(0|4|8)];",
        "st$(|.global).u64 [%own+16], $w; ld.global.v2.u32 {%a, $v}, [%own+16];",
        "and.b32 %a, $v, 24; mov.u32 %b, table; add.u32 %a, %a, %b; st.local.u32 [%a], $v; ld.local.u32 $v, [%a+4];",
        "ld.local.u32 %a, [table+8]; st.local.u32 [table+$(0|8|12)], $v; ld.local.u32 $v, [table+12]; "
        "add.u32 $v, $v, %a;",
        "and.b32 %a, $(%v2|%u3), 15; mad.wide.u32 %x, %a, 4, %out; $(red.global.add.u32|atom.global.add.u32 %b,) [%x], "
        "$s;",
        "red.global.max.u32 [%out+64], $v;",
        "and.b32 %b, $v, 3; mov.b32 %c, $v; call (%a), mix, (%c, %b); xor.b32 $v, $v, %a;",
        "and.b32 %a, $v, 1023; tex.1d.v4.u32.s32 {$v, %a, %b, %c}, [%texture, {%a}];",
        "txq.width.b32 $v, [%texture];",
        "stacksave.u64 %x; alloca.u32 %a, 8; st.local.u32 [%a+4], $v; ld.local.u32 $v, [%a+4]; stackrestore.u64 %x;",
        "createpolicy.fractional.L2::evict_last.b64 %x; ld.global.L2::cache_hint.u32 $v, [%row], %x;",
        "$(prefetch.global.L2 [%row]|membar.cta|fence.proxy.alias|fence.acq_rel.gpu|nanosleep.u32 3);",
    }));
  }

  void copy_in_bulk() {
    line(one_of({"mov.u32 %b, gates; mad.lo.u32 %b, %t, 8, %b; mbarrier.init.shared.b64 [%b], 1; fence.proxy.async; "
                 "mbarrier.arrive.expect_tx.shared.b64 %x, [%b], 16; "
                 "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%slot], [%in+$(0|48)], 16, [%b]; "
                 "{0}: mbarrier.try_wait.shared.b64 %q, [%b], %x; @!%q bra {0}; mbarrier.inval.shared.b64 [%b]; "
                 "ld.shared.u32 $v, [%slot+8];",
                 "st.shared.v4.u32 [%slot], {{$v, $v, $v, $v}}; fence.proxy.async; "
                 "cp.async.bulk.global.shared::cta.bulk_group [%own+224], [%slot], 16; cp.async.bulk.commit_group; "
                 "cp.async.bulk.wait_group 0; ld.volatile.global.u32 $v, [%own+228];",
                 "cp.async.bulk.prefetch.L2.global [%in], 64; setp.eq.u32 %q, %threads, 0; "
                 "@%q tensormap.replace.tile.global_address.global.b1024.b64 [%out], %in;",
                 "mapa.shared::cluster.u32 %a, %slot, 0; st.shared::cluster.u32 [%a], $v; ld.shared::cluster.u32 $v, "
                 "[%a];"}),
         label());
  }

  void copy_asynchronously() {
    if (features_.hopper_units && below(2)) return copy_in_bulk();
    emit("st.shared.v2.u32 [%slot], {$v, $v}; ld.shared.u32 $v, [%slot+4];");
    emit("cp.async.ca.shared.global [%slot], [%row+$(0|8|64)], $(4|8); cp.async.commit_group;");
    compute();
    emit("$(cp.async.wait_group 0|cp.async.wait_all); ld.shared.v2.u32 {%a, $v}, [%slot]; add.u32 $v, $v, %a;");
  }

  // Loops that end when another thread lets them, and that may leave a warp split.
  void spin() {
    const u32 kind = below(features_.independent_threads ? 3 : 2);
    line(
        std::array{
            "and.b32 %a, %id, 15; mad.wide.u32 %x, %a, 4, %out; ld.volatile.global.u32 %a, [%x]; "
            "{0}: add.u32 %b, %a, $v; atom.global.cas.b32 %c, [%x], %a, %b; setp.ne.u32 %q, %c, %a; mov.b32 %a, %c; "
            "@%q bra {0};",
            "mbarrier.init.shared.b64 [%slot], 1; mbarrier.arrive.shared.b64 %x, [%slot]; "
            "{0}: mbarrier.$(test|try)_wait.shared.b64 %q, [%slot], %x; @!%q bra {0}; mbarrier.inval.shared.b64 "
            "[%slot];",
            "{0}: atom.acquire.gpu.global.cas.b32 %a, [%pair+24], 0, 1; setp.ne.u32 %q, %a, 0; @%q bra {0}; "
            "ld.global.u32 %a, [%pair+28]; add.u32 %a, %a, $v; st.global.u32 [%pair+28], %a; "
            "st.release.gpu.global.u32 [%pair+24], 0;",
        }[kind],
        label());
  }

  // Among the lanes in `mask`, a register. Afterwards %a has the result.
  void collective(std::string_view mask) {
    line(one_of({"bfind.u32 %b, {0}; shfl.sync.idx.b32 %a, $v, %b, 31, {0};", "vote.sync.ballot.b32 %a, $p, {0};",
                 "redux.sync.$(add.u32|min.s32|xor.b32) %a, $v, {0};",
                 "and.b32 %b, $v, 3; match.any.sync.b32 %a, %b, {0};", "bar.warp.sync {0}; mov.b32 %a, {0};"}),
         mask);
    emit("add.u32 $v, $v, %a;");
  }

  // Each side of a branch meets by itself, or else the two meet each other.
  void collectives_apart(u32 depth) {
    const std::string otherwise = label(), end = label(), mask = fmt::format("%k{}", depth);
    const bool is_joint = features_.independent_threads && below(2);
    const auto side = [&] {
      body(depth, false);
      is_joint ? emit("shfl.sync.bfly.b32 $v, $v, $k, 31, -1;") : collective(mask);
    };
    line("vote.sync.ballot.b32 {0}, %p{1}, -1; @!%p{1} bra {2};", mask, below(4), otherwise);
    side();
    line("bra {}; {}: not.b32 {}, {};", end, otherwise, mask, mask);
    side();
    line("{}:", end);
  }

  void multiply_as_warpgroup() {
    emit("st.shared.v4.u32 [%slot], {$v, $v, $v, $v}; fence.proxy.async; bar.sync 0; mov.u32 %a, tile;");
    emit("bfe.u32 %a, %a, 4, 14; cvt.u64.u32 %x, %a; or.b64 %x, %x, 0x80000; mov.b32 %m0, $v; mov.b32 %m1, $v;");
    emit("mov.b32 %m2, 0; mov.b32 %m3, 0; setp.ne.u32 %q, %threads, 0; wgmma.fence.sync.aligned;");
    emit("wgmma.mma_async.sync.aligned.m64n8k32.s32.u8.u8 {%m0, %m1, %m2, %m3}, {$v, $v, $v, $v}, %x, %q;");
    emit("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; bar.sync 0; add.u32 $v, %m0, %m3;");
  }

  void multiply_matrices() {
    if (has_warpgroup_ && below(3) == 0) return multiply_as_warpgroup();
    emit(one_of({
        "mma.sync.aligned.m16n8k16.row.col.s32.$(s8|u8).u8.s32 {%m0, %m1, %m2, %m3}, {$v, $v}, {$v}, {$v, $v, $v, $v};",
        "movmatrix.sync.aligned.m8n8.trans.b16 %m0, $v; mov.b32 %m3, $v;",
        "st.shared.v4.u32 [%slot], {$v, $v, $v, $v}; bar.warp.sync -1; "
        "ldmatrix.sync.aligned.m8n8.x2$(|.trans).shared.b16 {%m0, %m3}, [%slot]; bar.warp.sync -1;",
        "bar.warp.sync -1; stmatrix.sync.aligned.m8n8.x4.shared.b16 [%slot], {$v, $v, $v, $v}; bar.warp.sync -1; "
        "ld.shared.u32 %m0, [%slot]; ld.shared.u32 %m3, [%slot+12]; bar.warp.sync -1;",
        "wmma.load.a.sync.aligned.row.m16n16k16.global.u8 {%m0, %m1}, [%in+$(0|256)], 16; "
        "wmma.mma.sync.aligned.row.col.m16n16k16.s32.u8.u8.s32 {%m0, %m1, %m2, %m3, %m4, %m5, %m6, %m7}, {%m0, %m1}, "
        "{$v, $v}, {$v, $v, $v, $v, $v, $v, $v, $v};",
    }));
    emit("and.b32 %a, %m0, $(65535|-1); add.u32 $v, %a, %m3;");
  }

  // Only where every thread of the block comes.
  void work_together(u32 depth) {
    const u32 choice = below(depth < 3 ? 7 : 6);
    if (choice == 0) return emit("shfl.sync.bfly.b32 $v, $v, $k, 31, -1; vote.sync.ballot.b32 $v, $p, -1;");
    if (choice < 3) return multiply_matrices();
    choice < 6 ? exchange() : collectives_apart(depth);
  }

  void meet() {
    if (features_.hopper_units && below(4) == 0) return emit("barrier.cluster.arrive; barrier.cluster.wait;");
    line(
        one_of(
            {"bar.sync 0;", "bar.red.popc.u32 $v, 0, $p;",
             "setp.eq.u32 %q, %t, 0; @%q mbarrier.init.shared.b64 [gate], %threads; bar.sync 0; "
             "mbarrier.arrive.shared.b64 %x, [gate]; {0}: mbarrier.try_wait.shared.b64 %q, [gate], %x; @!%q bra {0};"}),
        label());
  }

  void exchange() {
    for (u32 offset = 0; offset < 16; offset += 4) line("st.shared.u32 [%slot+{}], $s;", offset);
    meet();
    emit("rem.u32 %a, $(%v0|%v3|%u1), %threads; shl.b32 %a, %a, 4; mov.u32 %b, tile; add.u32 %a, %a, %b;");
    for (u32 offset = 4 * below(3); offset < 16; offset += 4)
      line("add.u32 %b, %a, {}; ld.shared.u32 $v, [%b];", offset);
    emit("bar.sync 0;");
  }

  void body(u32 depth, bool is_whole) {
    for (u32 count = 1 + below(4); count > 0; --count) statement(depth + 1, is_whole);
  }

  void branch(u32 depth) {
    const std::string otherwise = label(), end = label();
    line("@$(|!)$p bra {};", otherwise);
    body(depth, false);
    const bool has_else = below(2);
    if (has_else) line("bra {};", end);
    line("{}:", otherwise);
    if (has_else) body(depth, false);
    line("{}:", end);
  }

  void choose(u32 depth) {
    const std::string table = label(), first = label(), second = label(), end = label();
    line("{0}: .branchtargets {1}, {2}, {3}, {1}; and.b32 %a, $v, 3; brx.idx %a, {0}; {1}:", table, first, second, end);
    body(depth, false);
    line("{}:", second);
    body(depth, false);
    line("{}:", end);
  }

  void loop(u32 depth, bool is_whole) {
    const std::string top = label(), end = label();
    const bool is_uniform = below(2), breaks = below(4) == 0;
    line("and.b32 %n{0}, {1}, {2}; mov.u32 %i{0}, 0;", depth, is_uniform ? "%block" : "$v", depth ? 3 : 15);
    line("add.u32 %n{0}, %n{0}, {1}; {2}:", depth, 1 + below(depth ? 3 : 9), top);
    body(depth, is_whole && is_uniform && !breaks);
    if (breaks) line("@$p bra {};", end);
    line(one_of({"add.s32 %n{0}, %n{0}, -1; setp.ne.s32 %q, %n{0}, 0; @%q bra {1};",
                 "sub.s32 %n{0}, %n{0}, 2; setp.lt.s32 %q, %n{0}, 0; @!%q bra {1};",
                 "add.u32 %i{0}, %i{0}, $(1|3); setp.$(lt|le).$(u32|s32) %q, %i{0}, %n{0}; @%q bra {1};",
                 "add.u32 %i{0}, %i{0}, 1; setp.le.u32 %q, %n{0}, %i{0}; @%q bra {2}; bra {1};"}),
         depth, top, end);
    line("{}: add.u32 $v, $v, %i{};", end, depth);
  }

  void statement(u32 depth, bool is_whole) {
    const u32 choice = below(depth < 3 ? 43 : 34);
    if (choice < 20) return compute();
    if (choice == 20) return spin();
    if (choice == 21) return copy_asynchronously();
    if (choice < 27 && is_whole) return work_together(depth);
    if (choice < 24 && may_leave_) return emit("and.b32 %a, $v, 31; setp.eq.u32 %q, %a, 0; @%q bra $end;");
    if (choice < 34) return touch_memory();
    if (choice == 34) return choose(depth);
    choice < 39 ? branch(depth) : loop(depth, is_whole);
  }

  u64 seed_, draws_ = 0;
  u32 words_, labels_ = 0;
  KernelFeatures features_;
  bool has_warpgroup_ = false, may_leave_ = false;
  std::string text_;
};

inline RandomKernel random_kernel(u64 seed, u32 statements = 24) { return RandomKernelWriter(seed).write(statements); }

}  // namespace warpline::test
