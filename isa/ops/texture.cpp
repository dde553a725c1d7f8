// The forms of tex and tld4, and their operands. sampling.cpp carries them out.
#include "isa/ops/sampling.h"
#include "isa/ops/statement.h"

namespace warpline::isa {
namespace {

class FetchReader {
 public:
  explicit FetchReader(Statement& statement) : s_(statement), in_(statement.in) {}

  void read() {
    const size_t first_optional = 2 + in_.has("level") + 2 * in_.has("grad");
    s_.expect_arguments(first_optional, first_optional + 2);
    const Argument& place = s_.arguments[1];
    if (place.kind != Argument::Kind::Address || place.items.size() < 2 || place.items.size() > 3) {
      s_.fail(place, "expected [texture, {coordinates}] or [texture, sampler, {coordinates}]");
    }
    in_.src = s_.source(place.items[0], Type::U64);
    set(kY, s_.literal(0));
    read_coordinates(place.items.back());
    if (place.items.size() == 3) set(kSampler, s_.source(place.items[1], Type::U64)[0]);
    // A texture has one level of detail, whatever is asked for.
    for (size_t i = 2; i < first_optional; ++i)
      words_in(s_.arguments[i], 1, in_.has("level") ? in_.source_type : Type::F32);
    for (const Argument& optional : std::span(s_.arguments).subspan(first_optional)) {
      if (optional.kind == Argument::Kind::Vector) {
        read_offsets(optional);
      } else if (const Operand reference = s_.source(optional, Type::F32)[0]; in_.source_type == Type::F32) {
        set(kReference, reference);
      }
    }
    emit();
  }

 private:
  size_t axes() const {
    return in_.has("1d") || in_.has("a1d") ? 1 : in_.has("3d") || in_.has("cube") || in_.has("acube") ? 3 : 2;
  }

  void set(size_t which, Operand value) {
    if (in_.src.size() <= which) in_.src.resize(which + 1, s_.literal(0));
    in_.src[which] = value;
  }

  // A vector may be padded to four.
  std::span<const Argument> padded_elements(const Argument& vector, size_t count) const {
    const size_t given = vector.kind == Argument::Kind::Vector ? vector.items.size() : 1;
    return s_.elements(vector, given > count && given <= 4 ? given : count).first(count);
  }

  Operands words_in(const Argument& vector, size_t count, Type type) {
    Operands words;
    for (const Argument& element : padded_elements(vector, count)) append(words, s_.source(element, type));
    return words;
  }

  // The layer comes first, then the sample. A texel has only one of those.
  void read_coordinates(const Argument& vector) {
    const bool has_layer = in_.has("a1d") || in_.has("a2d") || in_.has("acube") || in_.has("a2dms");
    const size_t first = has_layer + (in_.has("2dms") || in_.has("a2dms"));
    const std::span<const Argument> elements = padded_elements(vector, first + axes());
    if (has_layer) set(kLayer, s_.source(elements[0], Type::U32)[0]);
    for (size_t axis = 0; axis < axes(); ++axis) set(kX + axis, s_.source(elements[first + axis], in_.source_type)[0]);
  }

  void read_offsets(const Argument& vector) {
    const Operands offsets = words_in(vector, axes(), Type::S32);
    Operand packed = offsets[0];
    for (u32 axis = 1; axis < offsets.size(); ++axis) {
      packed = s_.compute("bfi.b32", {offsets[axis], packed, s_.literal(u64{8} * axis), s_.literal(8)});
    }
    set(kOffsets, packed);
  }

  // Halves are fetched as singles, and then rounded.
  void emit_halves(const Argument& results) {
    const Type type = in_.type;
    const Operands singles{s_.temporary(), s_.temporary(), s_.temporary(), s_.temporary()};
    in_.dst = singles;
    in_.type = Type::F32;
    in_.modifiers.reset(Modifier("v2").index);
    in_.add("v4");
    s_.emit(in_);
    auto single = singles.begin();
    for (const Argument& result : s_.elements(results, is_pair(type) ? 2 : 4)) {
      const Operands sources = is_pair(type) ? Operands{single[1], single[0]} : Operands{single[0]};
      s_.emit(is_pair(type) ? "cvt.rn.f16x2.f32" : "cvt.rn.f16.f32", s_.destination(result, type), sources);
      single += std::ssize(sources);
    }
  }

  void emit() {
    const Argument& written = s_.arguments[0];
    const bool asks_residence = written.kind == Argument::Kind::Pair;
    const Argument& results = asks_residence ? written.items[0] : written;
    if (is_half(in_.type)) {
      emit_halves(results);
    } else {
      for (const Argument& result : s_.elements(results, 4)) append(in_.dst, s_.destination(result, in_.type));
      s_.emit(in_);
    }
    // Every texel is resident.
    if (asks_residence) s_.move(s_.destination(written.items[1], Type::Pred), {Operand::always()});
  }

  Statement& s_;
  Instruction& in_;
};

void read_fetch(Statement& s) { FetchReader(s).read(); }

constexpr auto kTextureForms = std::to_array<Form>({
    {"tex [base level grad] (1d 2d 3d a1d a2d) v4 <u32 s32 f16 f32> <s32 f32>", "", Unit::Texture, bind_fetch,
     read_fetch},
    {"tex [base level grad] (1d 2d 3d a1d a2d) v2 <f16x2> <s32 f32>", "", Unit::Texture, bind_fetch, read_fetch},
    {"tex [base level grad] (cube acube) v4 <u32 s32 f16 f32> <f32>", "", Unit::Texture, bind_fetch, read_fetch},
    {"tex [base level grad] (cube acube) v2 <f16x2> <f32>", "", Unit::Texture, bind_fetch, read_fetch},
    {"tex [base] (2dms a2dms) v4 <u32 s32 f16 f32> <s32>", "", Unit::Texture, bind_fetch, read_fetch},
    {"tex [base] (2dms a2dms) v2 <f16x2> <s32>", "", Unit::Texture, bind_fetch, read_fetch},
    {"tld4 (r g b a) (2d a2d cube acube) v4 <u32 s32 f32> <f32>", "", Unit::Texture, bind_fetch, read_fetch},
});

}  // namespace

Family texture_family() { return {"Textures", kTextureForms}; }

}  // namespace warpline::isa
