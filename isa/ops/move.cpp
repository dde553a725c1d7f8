// Moves, and conversions between generic addresses and those within a space.
#include "isa/ops/lanewise.h"
#include "isa/ops/statement.h"

namespace warpline::isa {
namespace {

void bind_move(Instruction& in) {
  in.execute = for_width(in.type, []<class T>(T) { return hot([](T a) { return a; }); });
  if (in.type != Type::Pred) return;
  in.execute = [](const Instruction& self, Warp& warp, LaneMask lanes) {
    warp.set_predicate(self.dst[0], warp.predicate(self.src[0]), lanes);
  };
}

Type part_type(const Statement& s, const Argument& vector) {
  const size_t count = vector.items.size();
  const u32 bits = count == 2 || count == 4 ? bits_of(s.in.type) / count : 0;
  if (bits < 8) s.fail(vector, "expected a vector of 2 or 4 equal parts");
  return bits == 64 ? Type::B64 : bits == 32 ? Type::B32 : bits == 16 ? Type::B16 : Type::B8;
}

void read_pack(Statement& s) {
  const Type part = part_type(s, s.arguments[1]);
  const Operands words = s.destination(s.arguments[0], s.in.type);
  Operands parts;
  for (const Argument& item : s.arguments[1].items) append(parts, s.source(item, part, part == Type::B8));
  if (bits_of(part) >= 32) return s.move(words, parts);
  Operand selector = s.literal(part == Type::B16 ? 0x5410 : 0x0040);
  if (parts.size() > 2 * words.size()) {
    parts = {s.compute("prmt.b32", {parts[0], parts[1], selector}),
             s.compute("prmt.b32", {parts[2], parts[3], selector})};
    selector = s.literal(0x5410);
  }
  for (size_t i = 0; i < words.size(); ++i) s.emit("prmt.b32", {words[i]}, {parts[2 * i], parts[2 * i + 1], selector});
}

void read_unpack(Statement& s) {
  const Type part = part_type(s, s.arguments[0]);
  const Operands words = s.source(s.arguments[1], s.in.type);
  u32 position = 0;
  for (const Argument& item : s.arguments[0].items) {
    const auto word = words.begin() + position / 32;
    const u32 shift = position % 32;
    position += bits_of(part);
    if (item.kind == Argument::Kind::Sink) continue;
    const Operands to = s.destination(item, part);
    shift ? s.emit("shr.u32", to, {*word, s.literal(shift)}) : s.move(to, {word, word + words_of(part)});
  }
}

// %tid and the like are vectors of four.
Argument components_of(const Argument& name) {
  Argument vector{.kind = Argument::Kind::Vector, .token = name.token};
  for (const char* selector : {"x", "y", "z", "w"}) vector.items.emplace_back(name).selector = selector;
  return vector;
}

void read_move(Statement& s) {
  s.expect_arguments(2, 2);
  if (s.arguments[1].kind == Argument::Kind::Name && (s.in.has("v4") || s.in.type == Type::B128)) {
    s.arguments[1] = components_of(s.arguments[1]);
  }
  const Argument &to = s.arguments[0], &from = s.arguments[1];
  const size_t count = s.in.has("v2") ? 2 : s.in.has("v4") ? 4 : 1;
  const auto has_parts = [&](const Argument& argument) { return count == 1 && argument.items.size() > 1; };
  if (to.kind == Argument::Kind::Vector && has_parts(to)) return read_unpack(s);
  if (from.kind == Argument::Kind::Vector && has_parts(from)) return read_pack(s);
  Operands targets, values;
  for (const Argument& item : s.elements(to, count)) append(targets, s.destination(item, s.in.type));
  if (count == 1 && from.kind == Argument::Kind::Name && !is_real(s.in.type) && from.offset == 0 && !from.has_minus &&
      read_special_register(s, from, targets))
    return;
  for (const Argument& item : s.elements(from, count)) append(values, s.source(item, s.in.type));
  s.move(targets, values);
}

void read_address_conversion(Statement& s) {
  s.expect_arguments(2, 2);
  s.read_operands("T = T");
  const Space space = space_named_by(s.in, s.body);
  if (space != Space::Global) s.in.src[1] = s.literal(s.in.has("to") ? 0 : window_of(space));
  s.move(s.in.dst, s.in.src);
}

// The kernel's parameters follow the constant bank. They count as global memory, as on hardware.
void read_space_test(Statement& s) {
  s.expect_arguments(2, 2);
  s.read_operands("pred =");
  const Operands address = s.widened(s.arguments[1]);
  const Space space = space_named_by(s.in, s.body);
  const Operand window = s.literal(window_of(space == Space::Global ? Space::Constant : space));
  Operand also = Operand::always();
  if (space == Space::Constant || space == Space::Global) {
    also = s.compute(s.in.has("const") ? "setp.lt.u32" : "setp.ge.u32",
                     {address[0], s.literal(kParameterBase), Operand::always()});
  }
  if (space != Space::Global) return s.emit("setp.eq.u32", s.in.dst, {address[1], window, also});
  const Operand is_parameter = s.compute("setp.eq.u32", {address[1], window, also});
  const Operand beyond = s.compute("sub.u32", {address[1], s.literal(window_of(Space::Shared))});
  s.emit("setp.gt.or.u32", s.in.dst,
         {beyond, s.literal(window_of(Space::Constant) - window_of(Space::Shared)), is_parameter});
}

constexpr auto kMoveForms = std::to_array<Form>({
    {"mov <pred>", "", Unit::Integer, bind_move, read_move},
    {"mov [v2 v4] <b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64>", "", Unit::Integer, bind_move, read_move},
    {"mov <b128>", "", Unit::Integer, nullptr, read_move},
    {"cvta [to] (global shared shared::cluster local const param) <u64>", "", Unit::Integer, nullptr,
     read_address_conversion},
    {"isspacep (global shared::cluster local const param)", "", Unit::Integer, nullptr, read_space_test},
});

}  // namespace

Family move_family() { return {"Moves and addresses", kMoveForms}; }

}  // namespace warpline::isa
