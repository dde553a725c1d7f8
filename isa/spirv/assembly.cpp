#include "isa/spirv/assembly.h"

#include <fmt/format.h>

#include <cstdlib>

namespace warpline::isa::spirv {
namespace {

// Takes the words of one instruction from `text`. Only a string can run over the end of a line.
std::vector<std::string> take_instruction(std::string_view& text) {
  std::vector<std::string> words;
  size_t at = 0;
  while (at < text.size() && text[at] != '\n') {
    if (text[at] == '"') {
      std::string& word = words.emplace_back();
      for (++at; at < text.size() && text[at] != '"'; ++at) {
        if (text[at] == '\\' && at + 1 < text.size()) ++at;
        word += text[at];
      }
      ++at;
    } else if (text[at] == ';') {
      at = text.find('\n', at);
    } else if (const size_t end = text.find_first_of(" \r\n", at); end != at) {
      words.emplace_back(text.substr(at, end - at));
      at = end;
    } else {
      ++at;
    }
  }
  text.remove_prefix(at < text.size() ? at + 1 : text.size());
  return words;
}

Id id_in(const std::string& word) { return word.starts_with('%') ? std::strtoul(word.c_str() + 1, nullptr, 10) : 0; }

bool has_type(std::string_view name) {
  return !name.starts_with("OpType") && name != "OpLabel" && name != "OpString" && name != "OpExtInstImport" &&
         name != "OpDecorationGroup";
}

}  // namespace

const std::string& Operation::word(size_t operand) const {
  if (operand >= operands.size()) throw Unsupported{fmt::format("{} with {} operands", name, operands.size())};
  return operands[operand];
}

Id Operation::id(size_t operand) const { return id_in(word(operand)); }

u64 Operation::number(size_t operand) const { return std::strtoull(word(operand).c_str(), nullptr, 0); }

Assembly::Assembly(std::string_view text) {
  while (!text.empty()) {
    const std::vector<std::string> words = take_instruction(text);
    if (words.empty()) continue;
    Operation operation;
    auto next = words.begin();
    if (words.size() > 2 && words[1] == "=") {
      operation.result = id_in(words[0]);
      next += 2;
    }
    operation.name = *next++;
    if (operation.result && has_type(operation.name) && next != words.end()) operation.type = id_in(*next++);
    operation.operands.assign(next, words.end());
    add(std::move(operation));
  }
}

void Assembly::add(Operation operation) {
  const bool of_member = operation.name.starts_with("OpMember");
  const u32 member = of_member ? operation.number(1) : kWhole;
  if (operation.is("OpName") || operation.is("OpMemberName")) {
    names_[{operation.id(0), member}] = operation.word(1 + of_member);
  } else if (operation.is("OpDecorate") || operation.is("OpMemberDecorate")) {
    const bool has_argument = operation.operands.size() > 2U + of_member;
    decorations_[{operation.id(0), member, operation.word(1 + of_member)}] =
        has_argument ? operation.word(2 + of_member) : "";
  } else {
    if (operation.result) definitions_[operation.result] = operations_.size();
    operations_.push_back(std::move(operation));
  }
}

const Operation& Assembly::definition(Id id) const {
  const auto found = definitions_.find(id);
  if (found == definitions_.end()) throw Unsupported{fmt::format("a use of %{}, which nothing defines,", id)};
  return operations_[found->second];
}

std::string Assembly::name_of(Id id, u32 member) const {
  const auto found = names_.find({id, member});
  return found == names_.end() ? "" : found->second;
}

std::optional<std::string> Assembly::decoration(Id id, const std::string& name, u32 member) const {
  const auto found = decorations_.find({id, member, name});
  return found == decorations_.end() ? std::nullopt : std::optional(found->second);
}

u32 Assembly::decoration_number(Id id, const std::string& name, u32 member) const {
  return std::strtoul(decoration(id, name, member).value_or("0").c_str(), nullptr, 10);
}

void Assembly::remove_decorations(const std::string& name) {
  std::erase_if(decorations_, [&](const auto& entry) { return std::get<std::string>(entry.first) == name; });
}

std::optional<u64> Assembly::integer(Id id) const {
  const Operation& constant = definition(id);
  if (constant.is("OpConstantNull")) return 0;
  return constant.is("OpConstant") ? std::optional(constant.number(0)) : std::nullopt;
}

}  // namespace warpline::isa::spirv
