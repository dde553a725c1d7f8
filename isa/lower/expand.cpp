// An operation that the hardware expands stays one instruction, which computes the result. Steps that compute nothing
// come before it, with the units and the dependences of the real sequence.
//
// A recipe is a list of steps. The one marked `!`, or else the last, is the instruction itself. A step is a unit:
//   I integer   M multiply   W wide multiply   F single   D double   T transcendental
//   S sets up reconvergence, and R waits for it and for the result
//   P compares on the integer unit   Q the same on the double unit   K on the transcendental unit
//   G compares on the integer unit, and is the guard of the steps that read it
//   B branches, on the last comparison, past the path for rare operands
// and then what it reads: a, b and c are the instruction's operands, and a digit is the step that many before.
#include "isa/lower/expand.h"

#include <algorithm>

#include "isa/exec/warp.h"
#include "isa/lower/edit.h"
#include "isa/lower/passes.h"
#include "isa/ops/pattern.h"

namespace warpline::isa::lower {
namespace {

// Integer division starts from the divisor's reciprocal, which loops and neighbouring divisions can share.
constexpr std::string_view kUnsignedQuotient = "Tb T1 I1 T1 Ib M12 M W124 W1a I1 M1ab G1b M12 I26 G2b Gb I23 I12";
constexpr std::string_view kUnsignedRemainder = "Tb T1 I1 T1 Ib M12 M W124 W1a I1 M1ab G1b M12 G1b Gb I23 I12";
constexpr std::string_view kSignedQuotient =
    "Ib T1 T1 I1 T1 M1 M16 M W124 Ia W12 I1 M13 G1 M12 I25 G2 Iab G1 Gb I45 M13 I13";
constexpr std::string_view kSignedRemainder = "Ib T1 T1 I1 T1 M1 M16 M W124 Ia W12 I1 M13 G1 M12 G1 Ga Gb I34 M13 I13";
constexpr std::string_view kWideDivision =
    "S Ia Ib B Tb T1 I1 T1 W1b M2b M12 I3 M2 W25 W13 W14 W3 I12 I1 W1b M2b M12 I3 I2 W25 W13 W14 W3 I12 I1 M W12a W3a "
    "W1a "
    "W4a I12 I1 W2b M2b M12 I3a P1b M23 P12 I3b M3 I23 I24 I4 I5 I12 I23 P3 P14 I4 M4 I23 I24 Pb P1 I24 I24 M12! B R";

std::string_view integer_recipe(const Instruction& in) {
  const bool is_wide = bits_of(in.type) == 64;
  if ((in.is("div") || in.is("rem")) && is_wide) return kWideDivision;
  if (in.is("div")) return is_signed(in.type) ? kSignedQuotient : kUnsignedQuotient;
  if (in.is("rem")) return is_signed(in.type) ? kSignedRemainder : kUnsignedRemainder;
  if (in.is("mul24") || in.is("mad24")) return "Ia Ib M12";
  if (in.is("clz")) return is_wide ? "Pa I1a T1 I1 I14" : "Ta I1";
  if (in.is("bfe") || in.is("bfi")) return "Ia I1";
  if (!is_wide) return "";
  if (in.is("add") || in.is("sub") || in.is("addx") || in.is("lea")) return "Pab I1";
  if (in.is("neg") || in.is("setp")) return "Pa I1";
  if (in.is("shl") || in.is("shr")) return "Ia I";
  if (in.is("mul") || in.is("mad") || in.is("madc"))
    return in.has("hi") ? "Wab W1ab Wab I2 M3 P34 W123" : "Mab Wab M2ab I12";
  if (in.is("min") || in.is("max")) return "Pab P1 I1 I2";
  if (in.is("abs")) return "Ia Pa M2 I23 I23";
  if (in.is("popc") || in.is("bfind")) return "Ta Ta I12";
  return in.is("addc") || in.is("subc") ? "Pab I1" : "";
}

// Without .ftz, the transcendental unit's operand is scaled up if it is subnormal, and the result scaled back.
std::string_view single_recipe(const Instruction& in) {
  const bool flushes = in.has("ftz");
  if (in.is("div") && in.has("approx")) return flushes ? "Tb F1" : "Gb F1b F2a T2 F12";
  if (in.is("div") && in.has("full")) return flushes ? "Gb F1b F2a T2 F12" : "Gb Gb F2b F3a F23 F24 T2 F12";
  if (in.is("div")) return "S Tb Kab F2b F13 F1a F1ab F123! B R";
  if (in.is("sin") || in.is("cos")) return "Fa T1";
  if (in.is("rcp") && !in.has("approx")) return "S Ia I1 P1 B Ta F1a F1 F13! R";
  if (in.is("sqrt") && !in.has("approx")) return "S Ia Ta P2 B F3a F4 F2a F123! R";
  if (flushes) return "";
  if (in.is("rcp")) return "Pa Pa I2 I12 F1a T1 F13";
  return in.is("sqrt") || in.is("rsqrt") || in.is("ex2") || in.is("lg2") ? "Ga F1a T1 F13" : "";
}

std::string_view double_recipe(const Instruction& in) {
  if (in.is("div")) return "S M Tb D12b D1 D13 D1b D12 Pa D2a D1ab D124! F1b P15 B R";
  if (in.is("min") || in.is("max")) return "Qab I1ab M I3ab I34";
  if (in.has("ftz")) return "";
  if (in.is("rcp")) return "S Ta Ia P1 D23a D1 D15 D1a D12! B R";
  if (in.is("sqrt")) return "S M M Ta Ia D12 D1a D156 D24 D12 D1a I2 M3 D3a Pa D234! B R";
  return in.is("rsqrt") ? "S M M Ta Ia P1 D3 D1a D167 D26 D12! B R" : "";
}

// Compares to `true`, so that a step it guards runs in every lane, and a branch is taken by all.
void set_true(const Instruction& in, Warp& warp, LaneMask lanes) { warp.set_predicate(in.dst[0], kAllLanes, lanes); }

Unit unit_named(char letter) {
  switch (letter) {
    case 'M':
    case 'W': return Unit::Multiply;
    case 'F': return Unit::Single;
    case 'D':
    case 'Q': return Unit::Double;
    case 'T':
    case 'K': return Unit::Transcendental;
    case 'S':
    case 'R':
    case 'B': return Unit::Control;
    default: return Unit::Integer;
  }
}

void expand(Context& context, const Instruction& in, std::string_view recipe, Code& code) {
  const bool is_uniform = in.unit == Unit::Uniform;
  const size_t words = words_of(in.type);
  std::vector<std::pair<char, Operands>> results;
  Operand comparison = Operand::always();
  const bool is_marked = recipe.find('!') != std::string_view::npos;
  while (!recipe.empty()) {
    std::string_view text = take_word(recipe);
    const bool is_itself = is_marked ? text.ends_with('!') : recipe.empty();
    text.remove_suffix(text.ends_with('!'));
    const char letter = text[0];
    Instruction step = make_step("step", is_uniform ? Unit::Uniform : unit_named(letter));
    step.passes = letter == 'W' ? 2 : 1;
    step.immediate = static_cast<s64>(results.size());  // so that only the same step of another operation is equal
    step.type = in.type;
    for (const char input : text.substr(1)) {
      if (input <= '9') {
        const auto& [maker, words_made] = results[results.size() - (input - '0')];
        if (maker == 'G' && !in.is_guarded()) {
          step.guard = words_made[0];
          step.overwrites = true;
        } else {
          step.src.insert(step.src.end(), words_made.begin(), words_made.end());
        }
      } else if (const size_t first = (input - 'a') * words; first + words <= in.src.size()) {
        step.src.insert(step.src.end(), in.src.begin() + first, in.src.begin() + first + words);
      }
    }
    if (is_itself) {
      Instruction itself = in;
      itself.unit = step.unit;
      itself.passes = step.passes;
      if (step.is_guarded()) std::tie(itself.guard, itself.overwrites) = std::tie(step.guard, step.overwrites);
      itself.src.insert(itself.src.end() - in.is("setp"), step.src.begin(), step.src.end());
      step = std::move(itself);
    } else if (step.unit == Unit::Control) {
      step.name = letter == 'B' ? "skip" : (letter == 'S' ? "bssy" : "bsync");
      step.is_ordered = true;
      if (letter == 'B') step.src = {comparison};
      if (letter == 'R') step.src = in.dst;
    } else if (std::string_view("PQKG").find(letter) != std::string_view::npos) {
      step.dst = {comparison = context.function.new_predicate()};
      step.execute = set_true;
    } else {
      step.dst = {is_uniform ? context.new_uniform() : context.function.new_register()};
      if (letter == 'D') step.dst.push_back(context.function.new_register());
    }
    results.emplace_back(letter, step.dst);
    code.push_back(caused_by(in, std::move(step)));
  }
}

void choose_unit(Instruction& in) {
  if (in.unit == Unit::Multiply && (in.has("wide") || in.has("hi")) && bits_of(in.type) == 32) in.passes = 2;
  const bool is_word_to_single =
      in.is("cvt") && in.type == Type::F32 && is_integer(in.source_type) && bits_of(in.source_type) == 32;
  if (is_word_to_single && (in.has("rn") || in.has("rz"))) in.unit = Unit::Integer;
}

}  // namespace

std::string_view recipe_for(const Instruction& in) {
  if (in.kind != Kind::Compute || in.unit == Unit::Tensor || in.is("cvt")) return "";
  if (in.type == Type::F32) return single_recipe(in);
  if (in.type == Type::F64) return double_recipe(in);
  return is_integer(in.type) ? integer_recipe(in) : "";
}

void expand_operations(Context& context) {
  for (BasicBlock& block : context.function.blocks) {
    for (Instruction& in : std::exchange(block.code, {})) {
      choose_unit(in);
      if (const std::string_view recipe = recipe_for(in); !recipe.empty()) {
        expand(context, in, recipe, block.code);
      } else {
        block.code.push_back(std::move(in));
      }
    }
  }
  share_equal_values(context);
}

}  // namespace warpline::isa::lower
