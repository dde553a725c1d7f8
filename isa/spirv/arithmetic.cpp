// Instructions that do the same to each component. A rule's PTX has these placeholders:
//
//   $d  the result          $0 $1 $2  the operands         $x $y $z  operands 1, 2 and 3 as words
//   $f $s $u $b  the first operand's type as a real, a signed or an unsigned integer, or bits
//   $F $S $U     the result's                                $t $v  spare registers of the first operand's type
//   $p  a spare predicate   $r  .rn, if the result is `precise`    $a  approx, or rn for doubles
//
// Narrow integers are extended first if the rule names their sign.
#include "isa/ops/pattern.h"
#include "isa/spirv/translator.h"

namespace warpline::isa::spirv {
namespace {

class ComponentWriter {
 public:
  ComponentWriter(Translator& translator, const Operation& operation, std::string_view ptx, size_t component)
      : t_(translator),
        operation_(operation),
        ptx_(ptx),
        component_(component),
        first_(t_.types.of(operation.id(0)).scalar()),
        result_(t_.result_type(operation).scalar()) {}

  Scalar write() {
    for (std::string_view rest = ptx_; !rest.empty();) {
      const std::string_view pattern = take_word(rest, ';');
      std::string text;
      for (size_t at = pattern.find_first_not_of(' '); at < pattern.size(); ++at) {
        text += pattern[at] == '$' ? placeholder(pattern[++at]) : std::string(1, pattern[at]);
      }
      t_.ptx.line(text + ";");
    }
    return placeholder('d');
  }

 private:
  const std::string& placeholder(char letter) {
    const auto [entry, is_new] = known_.try_emplace(letter);
    if (is_new) entry->second = meaning_of(letter);
    return entry->second;
  }

  // A scalar stands for every component.
  Scalar operand(size_t index) {
    const Value& value = t_.value(operation_.id(index));
    return value.at(value.size() == 1 ? 0 : component_);
  }

  std::string meaning_of(char letter) {
    const auto type_of = [&](size_t index) -> const Type& { return t_.types.of(operation_.id(index)).scalar(); };
    const auto names = [&](std::string_view type) { return ptx_.find(type) != std::string_view::npos; };
    switch (letter) {
      case 'd': return t_.ptx.new_register(result_.register_bits());
      case 'p': return t_.ptx.new_register(1);
      case 't':
      case 'v': return t_.ptx.new_register(first_.register_bits());
      case 'r': return t_.assembly.decoration(operation_.result, "NoContraction") ? ".rn" : "";
      case 'a': return first_.bits == 64 ? "rn" : "approx";
      case 'x':
      case 'y':
      case 'z': return t_.ptx.resized(operand(letter - 'w'), type_of(letter - 'w'), 32, false);
      case '0':
      case '1':
      case '2':
        if (!names("$s") && !names("$u")) return operand(letter - '0');
        return t_.ptx.extended(operand(letter - '0'), type_of(letter - '0'), names("$s"));
      default: return letter < 'a' ? suffix(static_cast<char>(letter | 0x20), result_) : suffix(letter, first_);
    }
  }

  Translator& t_;
  const Operation& operation_;
  std::string_view ptx_;
  size_t component_;
  const Type &first_, &result_;
  std::map<char, std::string> known_;
};

void convert_reals(Translator& t, const Operation& operation) {
  const u32 from = t.types.of(operation.id(0)).scalar().register_bits(),
            to = t.result_type(operation).scalar().register_bits();
  translate_each_component(t, operation,
                           from == to  ? "mov.$b $d, $0"
                           : to < from ? "cvt.rn.$F.$f $d, $0"
                                       : "cvt.$F.$f $d, $0");
}

// OpIAddCarry and its like give a structure of two results.
void translate_both_results(Translator& t, const Operation& operation) {
  if (t.types.of(operation.id(0)).scalar().bits < 32) throw Unsupported{operation.name + " of narrow integers"};
  std::array<std::string_view, 2> halves{
      "mul.lo.$U $d, $0, $1", operation.is("OpSMulExtended") ? "mul.hi.$S $d, $0, $1" : "mul.hi.$U $d, $0, $1"};
  if (operation.is("OpIAddCarry"))
    halves = {"add.$U $d, $0, $1", "add.$U $t, $0, $1; setp.lt.$U $p, $t, $0; selp.$U $d, 1, 0, $p"};
  if (operation.is("OpISubBorrow")) halves = {"sub.$U $d, $0, $1", "setp.lt.$U $p, $0, $1; selp.$U $d, 1, 0, $p"};
  Value result;
  for (const std::string_view ptx : halves) {
    for (size_t i = 0; i < t.types.of(operation.id(0)).scalars; ++i)
      result.push_back(ComponentWriter(t, operation, ptx, i).write());
  }
  t.define(operation, std::move(result));
}

constexpr Rule each(std::string_view names, std::string_view ptx) { return {names, nullptr, ptx}; }

constexpr auto kArithmeticRules = std::to_array<Rule>({
    each("OpIAdd", "add.$S $d, $0, $1"),
    each("OpISub", "sub.$S $d, $0, $1"),
    each("OpIMul", "mul.lo.$S $d, $0, $1"),
    each("OpSNegate", "neg.$S $d, $0"),
    each("OpUDiv", "div.$u $d, $0, $1"),
    each("OpSDiv", "div.$s $d, $0, $1"),
    each("OpUMod", "rem.$u $d, $0, $1"),
    each("OpSRem", "rem.$s $d, $0, $1"),
    each("OpSMod",
         "rem.$s $t, $0, $1; xor.$b $v, $t, $1; setp.lt.$s $p, $v, 0; setp.ne.and.$s $p, $t, 0, $p;"
         "selp.$b $v, $1, 0, $p; add.$s $d, $t, $v"),
    {"OpIAddCarry OpISubBorrow OpUMulExtended OpSMulExtended", translate_both_results},
    each("SAbs", "abs.$s $d, $0"),
    each("SSign", "max.$s $t, $0, -1; min.$s $d, $t, 1"),
    each("UMin", "min.$u $d, $0, $1"),
    each("SMin", "min.$s $d, $0, $1"),
    each("UMax", "max.$u $d, $0, $1"),
    each("SMax", "max.$s $d, $0, $1"),
    each("UClamp", "max.$u $t, $0, $1; min.$u $d, $t, $2"),
    each("SClamp", "max.$s $t, $0, $1; min.$s $d, $t, $2"),

    each("OpShiftLeftLogical", "shl.$b $d, $0, $x"),
    each("OpShiftRightLogical", "shr.$u $d, $0, $x"),
    each("OpShiftRightArithmetic", "shr.$s $d, $0, $x"),
    each("OpBitwiseAnd OpLogicalAnd", "and.$b $d, $0, $1"),
    each("OpBitwiseOr OpLogicalOr", "or.$b $d, $0, $1"),
    each("OpBitwiseXor OpLogicalNotEqual", "xor.$b $d, $0, $1"),
    each("OpNot OpLogicalNot", "not.$b $d, $0"),
    each("OpLogicalEqual", "xor.pred $p, $0, $1; not.pred $d, $p"),
    each("OpBitFieldInsert", "bfi.b32 $d, $1, $0, $y, $z"),
    each("OpBitFieldSExtract", "bfe.s32 $d, $0, $x, $y"),
    each("OpBitFieldUExtract", "bfe.u32 $d, $0, $x, $y"),
    each("OpBitReverse", "brev.b32 $d, $0"),
    each("OpBitCount", "popc.b32 $d, $0"),
    each("FindUMsb", "bfind.u32 $d, $0"),
    each("FindSMsb", "bfind.s32 $d, $0"),
    each("FindILsb", "neg.s32 $t, $0; and.b32 $t, $t, $0; bfind.u32 $d, $t"),

    each("OpFAdd", "add$r.$f $d, $0, $1"),
    each("OpFSub", "sub$r.$f $d, $0, $1"),
    each("OpFMul OpVectorTimesScalar OpMatrixTimesScalar", "mul$r.$f $d, $0, $1"),
    each("OpFDiv", "div.$a.$f $d, $0, $1"),
    each("OpFNegate", "neg.$f $d, $0"),
    each("OpFRem", "div.$a.$f $t, $0, $1; cvt.rzi.$f.$f $t, $t; neg.$f $t, $t; fma.rn.$f $d, $t, $1, $0"),
    each("OpFMod", "div.$a.$f $t, $0, $1; cvt.rmi.$f.$f $t, $t; neg.$f $t, $t; fma.rn.$f $d, $t, $1, $0"),
    each("Fma", "fma.rn.$f $d, $0, $1, $2"),
    each("FAbs", "abs.$f $d, $0"),
    each("FSign", "setp.ne.$f $p, $0, 0.0; copysign.$f $t, $0, 1.0; selp.$f $d, $t, 0.0, $p"),
    each("Round RoundEven", "cvt.rni.$f.$f $d, $0"),
    each("Trunc", "cvt.rzi.$f.$f $d, $0"),
    each("Floor", "cvt.rmi.$f.$f $d, $0"),
    each("Ceil", "cvt.rpi.$f.$f $d, $0"),
    each("Fract", "cvt.rmi.$f.$f $t, $0; sub.rn.$f $d, $0, $t"),
    each("FMin NMin", "min.$f $d, $0, $1"),
    each("FMax NMax", "max.$f $d, $0, $1"),
    each("FClamp NClamp", "max.$f $t, $0, $1; min.$f $d, $t, $2"),
    each("FMix", "neg.$f $t, $0; fma.rn.$f $t, $t, $2, $0; fma.rn.$f $d, $1, $2, $t"),
    each("Step", "setp.lt.$f $p, $1, $0; selp.$f $d, 0.0, 1.0, $p"),
    each("SmoothStep",
         "sub.$f $t, $2, $0; sub.$f $v, $1, $0; div.$a.$f $t, $t, $v; cvt.sat.$f.$f $t, $t;"
         "fma.rn.$f $v, $t, -2.0, 3.0; mul.$f $t, $t, $t; mul.$f $d, $t, $v"),
    each("Sqrt", "sqrt.$a.$f $d, $0"),
    each("InverseSqrt", "rsqrt.approx.$f $d, $0"),
    each("Radians", "mul.f32 $d, $0, 0.017453292519943295"),
    each("Degrees", "mul.f32 $d, $0, 57.29577951308232"),
    each("Sin", "sin.approx.f32 $d, $0"),
    each("Cos", "cos.approx.f32 $d, $0"),
    each("Tan", "sin.approx.f32 $t, $0; cos.approx.f32 $v, $0; div.approx.f32 $d, $t, $v"),
    each("Tanh", "tanh.approx.f32 $d, $0"),
    each("Exp2", "ex2.approx.f32 $d, $0"),
    each("Log2", "lg2.approx.f32 $d, $0"),
    each("Exp", "mul.f32 $t, $0, 1.4426950408889634; ex2.approx.f32 $d, $t"),
    each("Log", "lg2.approx.f32 $t, $0; mul.f32 $d, $t, 0.6931471805599453"),
    each("Pow", "lg2.approx.f32 $t, $0; mul.f32 $t, $t, $1; ex2.approx.f32 $d, $t"),

    each("OpIEqual", "setp.eq.$u $d, $0, $1"),
    each("OpINotEqual", "setp.ne.$u $d, $0, $1"),
    each("OpULessThan", "setp.lt.$u $d, $0, $1"),
    each("OpULessThanEqual", "setp.le.$u $d, $0, $1"),
    each("OpUGreaterThan", "setp.gt.$u $d, $0, $1"),
    each("OpUGreaterThanEqual", "setp.ge.$u $d, $0, $1"),
    each("OpSLessThan", "setp.lt.$s $d, $0, $1"),
    each("OpSLessThanEqual", "setp.le.$s $d, $0, $1"),
    each("OpSGreaterThan", "setp.gt.$s $d, $0, $1"),
    each("OpSGreaterThanEqual", "setp.ge.$s $d, $0, $1"),
    each("OpFOrdEqual", "setp.eq.$f $d, $0, $1"),
    each("OpFOrdNotEqual", "setp.ne.$f $d, $0, $1"),
    each("OpFOrdLessThan", "setp.lt.$f $d, $0, $1"),
    each("OpFOrdLessThanEqual", "setp.le.$f $d, $0, $1"),
    each("OpFOrdGreaterThan", "setp.gt.$f $d, $0, $1"),
    each("OpFOrdGreaterThanEqual", "setp.ge.$f $d, $0, $1"),
    each("OpFUnordEqual", "setp.equ.$f $d, $0, $1"),
    each("OpFUnordNotEqual", "setp.neu.$f $d, $0, $1"),
    each("OpFUnordLessThan", "setp.ltu.$f $d, $0, $1"),
    each("OpFUnordLessThanEqual", "setp.leu.$f $d, $0, $1"),
    each("OpFUnordGreaterThan", "setp.gtu.$f $d, $0, $1"),
    each("OpFUnordGreaterThanEqual", "setp.geu.$f $d, $0, $1"),
    each("OpIsNan", "testp.notanumber.$f $d, $0"),
    each("OpIsInf", "testp.infinite.$f $d, $0"),

    each("OpConvertFToU", "cvt.rzi.$U.$f $d, $0"),
    each("OpConvertFToS", "cvt.rzi.$S.$f $d, $0"),
    each("OpConvertSToF", "cvt.rn.$F.$s $d, $0"),
    each("OpConvertUToF", "cvt.rn.$F.$u $d, $0"),
    each("OpUConvert OpConvertUToPtr OpConvertPtrToU", "cvt.$U.$u $d, $0"),
    each("OpSConvert", "cvt.$S.$s $d, $0"),
    {"OpFConvert", convert_reals},
    each("OpQuantizeToF16", "cvt.rn.f16.f32 $t, $0; cvt.f32.f16 $d, $t"),
});

}  // namespace

void translate_each_component(Translator& translator, const Operation& operation, std::string_view ptx) {
  const bool is_for_32_bits = ptx.find("32") != std::string_view::npos;
  const Type& first = translator.types.of(operation.id(0)).scalar();
  if (is_for_32_bits && first.bits != 32 && (first.bits == 64 || first.kind != Type::Kind::Real)) {
    throw Unsupported{operation.name + " of " + std::to_string(first.bits) + " bits"};
  }
  Value result;
  while (result.size() < translator.result_type(operation).scalars) {
    result.push_back(ComponentWriter(translator, operation, ptx, result.size()).write());
  }
  translator.define_rounded(operation, std::move(result));
}

std::span<const Rule> arithmetic_rules() { return kArithmeticRules; }

}  // namespace warpline::isa::spirv
