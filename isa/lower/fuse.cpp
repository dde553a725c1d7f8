// Contracts mul and add into fma. This changes results, so it follows ptxas: neither may name a rounding mode, they
// lie in one block, every use of the product is such a sum, and a sum of two products takes in the first.
#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "isa/lower/edit.h"
#include "isa/lower/liveness.h"
#include "isa/lower/passes.h"

namespace warpline::isa::lower {
namespace {

bool may_contract(const Instruction& in) {
  return is_real(in.type) && !in.has("rn") && !in.has("rz") && !in.has("rm") && !in.has("rp");
}

class Fuser {
 public:
  Fuser(Function& function, Code& code) : function_(function), code_(code) {}

  void run(const Indices& live_out) {
    for (u32 at = 0; at < code_.size(); ++at) follow(at);
    if (products_.empty()) return;
    for (const u32 variable : live_out) escape({.bank = Operand::Bank::Register, .index = variable});
    std::vector<Code> before(code_.size());
    for (Product& product : products_) {
      if (!product.escapes && !product.sums.empty() && !loses_a_sum(product)) fuse(product, before[product.at]);
    }
    Code result;
    for (u32 at = 0; at < code_.size(); ++at) {
      std::ranges::move(before[at], std::back_inserter(result));
      result.push_back(std::move(code_[at]));
    }
    code_ = std::move(result);
  }

 private:
  // A register that holds a word of a product.
  struct Holder {
    u32 product, word;
    bool negated;
  };
  struct Sum {
    u32 at, side;
    bool negated;
    u32 rival;  // the product on the other side
  };
  struct Product {
    u32 at;
    std::vector<Sum> sums;
    Indices carriers;  // the copies and negations on the way
    bool escapes = false;
  };

  const Holder* holder(Operand operand) const {
    const auto found = operand.is_register() ? holders_.find(operand.index) : holders_.end();
    return found == holders_.end() ? nullptr : &found->second;
  }

  void escape(Operand operand) {
    if (const Holder* held = holder(operand)) products_[held->product].escapes = true;
  }

  // The product that is source number `side` of `in`, whole and of the same type.
  const Holder* product_in(const Instruction& in, u32 side) const {
    const u32 words = words_of(in.type);
    const Holder *low = holder(in.src[side * words]), *high = holder(in.src[side * words + words - 1]);
    if (!low || !high || low->product != high->product || low->word != 0 || high->word != words - 1) return nullptr;
    const Instruction& mul = code_[products_[low->product].at];
    return mul.type == in.type && (in.is("neg") || mul.has("ftz") == in.has("ftz")) ? high : nullptr;
  }

  void follow(u32 at) {
    const Instruction& in = code_[at];
    std::vector<Holder> results;
    if (const Holder* held = is_copy(in) ? holder(in.src[0]) : nullptr) {
      results.push_back(*held);
      products_[held->product].carriers.push_back(at);
    } else if (const Holder* whole = in.is("neg") && !in.is_guarded() ? product_in(in, 0) : nullptr) {
      for (u32 word = 0; word < in.dst.size(); ++word) results.push_back({whole->product, word, !whole->negated});
      products_[whole->product].carriers.push_back(at);
    } else if ((in.is("add") || in.is("sub")) && may_contract(in)) {
      follow_sum(at);
    } else {
      for_each_read(in, [&](Operand operand) { escape(operand); });
    }
    if (in.is("mul") && may_contract(in) && !in.has("sat") && !in.is_guarded()) {
      for (u32 word = 0; word < in.dst.size(); ++word) results.push_back({u32(products_.size()), word, false});
      products_.push_back({.at = at});
    }
    for (u32 word = 0; word < in.dst.size(); ++word) {
      if (in.is_guarded()) escape(in.dst[word]);
      holders_.erase(in.dst[word].index);
      if (word < results.size()) holders_[in.dst[word].index] = results[word];
      last_write_[in.dst[word].index] = at;
    }
  }

  void follow_sum(u32 at) {
    const Instruction& in = code_[at];
    const std::array sides{product_in(in, 0), product_in(in, 1)};
    const u32 words = words_of(in.type);
    for (u32 side = 0; side < 2; ++side) {
      const u32 rival = sides[1 - side] ? sides[1 - side]->product : kNowhere;
      if (sides[side] && sides[side]->product != rival) {
        products_[sides[side]->product].sums.push_back({at, side, sides[side]->negated, rival});
      } else {
        for (u32 word = 0; word < words; ++word) escape(in.src[side * words + word]);
      }
    }
  }

  bool loses_a_sum(const Product& product) const {
    return std::ranges::any_of(product.sums, [&](const Sum& sum) {
      return code_[sum.at].is("fma") || (sum.side == 1 && sum.rival != kNowhere && !products_[sum.rival].escapes);
    });
  }

  Instruction fma_for(const Sum& sum, const Operands& factors) const {
    const Instruction& add = code_[sum.at];
    const u32 words = words_of(add.type);
    Operands sources = factors;
    sources.insert(sources.end(), add.src.begin() + (1 - sum.side) * words, add.src.begin() + (2 - sum.side) * words);
    sources[words - 1].negated ^= sum.negated != (add.is("sub") && sum.side == 1);
    sources.back().negated ^= add.is("sub") && sum.side == 0;
    const std::string opcode =
        fmt::format("fma.rn{}{}.{}", add.has("ftz") ? ".ftz" : "", add.has("sat") ? ".sat" : "", name_of(add.type));
    Instruction fma = make(opcode, add.dst, std::move(sources));
    rebind(fma);
    return fma;
  }

  void fuse(const Product& product, Code& before) {
    Instruction& mul = code_[product.at];
    for (const Sum& sum : product.sums) {
      const Instruction fma = fma_for(sum, mul.src);
      if (!takes_signed_operands(fma) && !std::ranges::all_of(fma.src, &Operand::is_plain)) return;
    }
    for (Operand& factor : mul.src) {
      const auto written = factor.is_register() ? last_write_.find(factor.index) : last_write_.end();
      if (written == last_write_.end() || written->second < product.at) continue;
      before.push_back(caused_by(mul, make_copy(function_.new_register(), factor)));
      factor = before.back().dst[0];
    }
    for (const Sum& sum : product.sums) replace(code_[sum.at], fma_for(sum, mul.src));
    for (const u32 at : product.carriers) retire(code_[at]);
    retire(mul);
  }

  Function& function_;
  Code& code_;
  std::vector<Product> products_;
  std::unordered_map<u32, Holder> holders_;
  std::unordered_map<u32, u32> last_write_;
};

}  // namespace

void fuse_multiply_adds(Function& function) {
  const Liveness liveness(function, FlowGraph(function));
  for (u32 block = 0; block < function.blocks.size(); ++block) {
    Fuser(function, function.blocks[block].code).run(liveness.out[block]);
    sweep(function.blocks[block]);
  }
}

}  // namespace warpline::isa::lower
