// The instructions of the tensor memory accelerator: bulk and tensor copies, and the editing of tensor maps.
#include <fmt/format.h>

#include <cstddef>

#include "isa/exec/bulk_copy.h"
#include "isa/ops/make.h"
#include "isa/ops/memory.h"

namespace warpline::isa {
namespace {

using Route = BulkCopy::Route;

template <Route kRoute>
void bind_bulk(Instruction& in) {
  in.kind = Kind::Bulk;
  in.immediate = static_cast<s64>(kRoute);
  if (in.name.starts_with("cp.reduce")) in.update = reduce_element;
}

u32 dimensions_of(const Instruction& in) {
  return in.has("1d") + 2 * in.has("2d") + 3 * in.has("3d") + 4 * in.has("4d") + 5 * in.has("5d");
}

// `[address]`, or for a tensor `[map, {x, y}]`.
void read_far_side(Statement& s, Argument place, Space space) {
  if (const u32 dimensions = dimensions_of(s.in)) {
    if (place.kind != Argument::Kind::Address || place.items.size() != 2)
      s.fail(place, "expected [map, {coordinates}]");
    for (const Argument& each : s.elements(place.items[1], dimensions)) append(s.in.src, s.source(each, Type::S32));
    place.items.pop_back();
    space = Space::Generic;
  }
  const Operands words = address_words(s, place, space);
  s.in.src[BulkCopy::kFarLow] = words[0];
  s.in.src[BulkCopy::kFarHigh] = words[1];
}

void read_bulk(Statement& s) {
  const auto route = static_cast<Route>(s.in.immediate);
  const bool has_size = !dimensions_of(s.in), lands = route == Route::Load || route == Route::Peer;
  const size_t places = route == Route::Prefetch ? 1 : 2;
  const Operands policy = cache_policy(s, places + has_size + lands + s.in.has("multicast::cluster"));
  s.in.src.assign(BulkCopy::kCorner, s.literal(0));
  read_far_side(s, s.arguments[lands], route == Route::Peer ? Space::Shared : Space::Global);
  const auto shared_address = [&](size_t argument) {
    return address_words(s, s.arguments[argument], Space::Shared)[0];
  };
  if (places == 2) s.in.src[BulkCopy::kShared] = shared_address(!lands);
  if (has_size) s.in.src[BulkCopy::kBytes] = s.word(places);
  if (lands) s.in.src[BulkCopy::kBarrier] = shared_address(places + has_size);
  if (s.in.has("multicast::cluster")) {
    s.in.src[BulkCopy::kRanks] = s.source(s.arguments[places + has_size + 1], Type::B16, true)[0];
  }
  if (!policy.empty()) s.in.src[BulkCopy::kPolicy] = policy[0];
  s.emit(s.in);
}

void read_map_prefetch(Statement& s) {
  s.expect_arguments(1, 1);
  s.in.src.assign(BulkCopy::kCorner, s.literal(0));
  const Space space = space_named_by(s.in, s.body);
  read_far_side(s, s.arguments[0], space);
  if (space == Space::Constant) s.in.src[BulkCopy::kFarHigh] = s.literal(window_of(space));
  s.emit(s.in);
}

template <Kind kKind>
void bind_group(Instruction& in) {
  in.kind = kKind;
}

struct MapField {
  Modifier modifier;
  size_t offset;
  Type type;
  u32 count = 0;  // of an array
};

constexpr auto kMapFields = std::to_array<MapField>({
    {"global_address", offsetof(TensorMap, address), Type::B64},
    {"rank", offsetof(TensorMap, last_dimension), Type::B32},
    {"box_dim", offsetof(TensorMap, box), Type::B32, TensorMap::kMaxRank},
    {"global_dim", offsetof(TensorMap, dims), Type::B32, TensorMap::kMaxRank},
    {"global_stride", offsetof(TensorMap, strides), Type::B64, TensorMap::kMaxRank},
    {"element_stride", offsetof(TensorMap, element_strides), Type::B32, TensorMap::kMaxRank},
    {"elemtype", offsetof(TensorMap, element), Type::B8},
    {"interleave_layout", offsetof(TensorMap, interleave), Type::B8},
    {"swizzle_mode", offsetof(TensorMap, swizzle), Type::B8},
    {"fill_mode", offsetof(TensorMap, fills_nan), Type::B8},
});

// An ordinary store to the field.
void read_replacement(Statement& s) {
  const MapField& field =
      *std::ranges::find_if(kMapFields, [&](const MapField& each) { return s.in.has(each.modifier); });
  const size_t count = field.count ? 3 : 2;
  s.expect_arguments(count, count);
  const char* space = s.in.has("global") ? ".global" : s.in.has("shared") ? ".shared" : "";
  Instruction store =
      make(fmt::format("st{}.{}", space, name_of(field.type)), {}, s.source(s.arguments.back(), s.in.type));
  s.set_address(store, s.arguments[0]);
  const u64 index = field.count ? s.number(s.arguments[1], field.count - 1) : 0;
  store.immediate += static_cast<s64>(field.offset + index * store.bytes);
  s.emit(std::move(store));
}

// Each lane copies one word.
void read_map_copy(Statement& s) {
  s.expect_arguments(3, 3);
  if (s.number(s.arguments[2], sizeof(TensorMap)) != sizeof(TensorMap)) s.fail(s.arguments[2], "the size must be 128");
  const Operands to = address_words(s, s.arguments[0], Space::Global),
                 from = address_words(s, s.arguments[1], Space::Shared);
  const Operand lane = s.source({.token = {.text = "%laneid"}}, Type::U32)[0], word = s.temporary();
  const Operands place{s.temporary(), s.temporary()};
  s.emit("bar.warp.sync", {}, {s.literal(kAllLanes)});
  s.emit("ld.shared.b32", {word}, {s.compute("mad.lo.u32", {lane, s.literal(4), from[0]}), from[1]});
  s.emit("mad.wide.u32", place, {lane, s.literal(4), to[0], to[1]});
  s.emit("st.global.b32", {}, {place[0], place[1], word});
  s.emit("fence.proxy.tensormap::generic.release.gpu", {}, {});
  s.emit("bar.warp.sync", {}, {s.literal(kAllLanes)});
}

constexpr Effects kToShared{.reads = region::kGlobal | region::kShared, .writes = region::kShared};
constexpr Effects kToGlobal{.reads = region::kGlobal | region::kShared, .writes = region::kGlobal | region::kGroups};
constexpr Effects kAhead{.fences = region::kGlobal};

constexpr auto kBulkForms = std::to_array<Form>({
    {"cp.async.bulk (shared shared::cluster) global mbarrier::complete_tx::bytes [multicast::cluster] [L2::cache_hint]",
     "", Unit::Memory, bind_bulk<Route::Load>, read_bulk, kToShared},
    {"cp.async.bulk shared::cluster shared mbarrier::complete_tx::bytes", "", Unit::Memory, bind_bulk<Route::Peer>,
     read_bulk, kToShared},
    {"cp.async.bulk global shared bulk_group [L2::cache_hint]", "", Unit::Memory, bind_bulk<Route::Store>, read_bulk,
     kToGlobal},
    {"cp.async.bulk.prefetch L2 global [L2::cache_hint]", "", Unit::Memory, bind_bulk<Route::Prefetch>, read_bulk,
     kAhead},
    {"cp.reduce.async.bulk shared::cluster shared mbarrier::complete_tx::bytes (add min max inc dec and or xor) <b32 "
     "u32 s32 b64 u64 s64>",
     "", Unit::Memory, bind_bulk<Route::Peer>, read_bulk, kToShared},
    {"cp.reduce.async.bulk global shared bulk_group [L2::cache_hint] (add min max inc dec and or xor) <b32 u32 s32 b64 "
     "u64 s64>",
     "", Unit::Memory, bind_bulk<Route::Store>, read_bulk, kToGlobal},
    {"cp.reduce.async.bulk global shared bulk_group [L2::cache_hint] add <f32 f64>", "", Unit::Memory,
     bind_bulk<Route::Store>, read_bulk, kToGlobal},
    {"cp.reduce.async.bulk global shared bulk_group [L2::cache_hint] (add min max) [noftz] <f16 bf16>", "",
     Unit::Memory, bind_bulk<Route::Store>, read_bulk, kToGlobal},
    {"cp.async.bulk.tensor (1d 2d 3d 4d 5d) (shared shared::cluster) global [tile] mbarrier::complete_tx::bytes "
     "[multicast::cluster] [L2::cache_hint]",
     "", Unit::Memory, bind_bulk<Route::Load>, read_bulk, kToShared},
    {"cp.async.bulk.tensor (1d 2d 3d 4d 5d) global shared [tile] bulk_group [L2::cache_hint]", "", Unit::Memory,
     bind_bulk<Route::Store>, read_bulk, kToGlobal},
    {"cp.async.bulk.prefetch.tensor (1d 2d 3d 4d 5d) L2 global [tile] [L2::cache_hint]", "", Unit::Memory,
     bind_bulk<Route::Prefetch>, read_bulk, kAhead},
    {"cp.reduce.async.bulk.tensor (1d 2d 3d 4d 5d) global shared (add min max inc dec and or xor) [tile] bulk_group "
     "[L2::cache_hint]",
     "", Unit::Memory, bind_bulk<Route::Store>, read_bulk, kToGlobal},
    {"cp.async.bulk.commit_group", "", Unit::Control, bind_group<Kind::BulkCommit>, nullptr, effects::kBarrier},
    {"cp.async.bulk.wait_group [read]", "#", Unit::Control, bind_group<Kind::BulkWait>, nullptr, effects::kBarrier},
    {"prefetch [const param] tensormap", "", Unit::Memory, bind_bulk<Route::PrefetchMap>, read_map_prefetch, kAhead},
    {"tensormap.replace tile (global_address global_stride) [global shared] b1024 <b64>", "", Unit::Memory, nullptr,
     read_replacement},
    {"tensormap.replace tile (rank box_dim global_dim element_stride elemtype interleave_layout swizzle_mode "
     "fill_mode) [global shared] b1024 <b32>",
     "", Unit::Memory, nullptr, read_replacement},
    {"tensormap.cp_fenceproxy global shared tensormap::generic release (cta cluster gpu sys) sync aligned", "",
     Unit::Memory, nullptr, read_map_copy},
});

}  // namespace

Family bulk_family() { return {"Bulk and tensor copies", kBulkForms}; }

}  // namespace warpline::isa
