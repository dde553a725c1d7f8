// A SPIR-V module, read from the text that `spirv-dis --raw-id` writes. It must have passed SPIR-V's validator.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "isa/base/lanes.h"

namespace warpline::isa::spirv {

using Id = u32;

// `%5 = OpFAdd %3 %1 %2` has the result 5, the type 3 and two operands.
struct Operation {
  std::string name;
  Id result = 0, type = 0;
  std::vector<std::string> operands;  // a string has lost its quotes

  bool is(std::string_view opcode) const { return name == opcode; }
  const std::string& word(size_t operand) const;
  Id id(size_t operand) const;
  u64 number(size_t operand) const;
};

class Assembly {
 public:
  static constexpr u32 kWhole = ~0U;

  explicit Assembly(std::string_view text);

  const std::vector<Operation>& operations() const { return operations_; }
  bool defines(Id id) const { return definitions_.contains(id); }
  const Operation& definition(Id id) const;
  // Of an object, or of one member of a structure. Empty if it has none.
  std::string name_of(Id id, u32 member = kWhole) const;
  // Its argument, or an empty string if it takes none.
  std::optional<std::string> decoration(Id id, const std::string& name, u32 member = kWhole) const;
  u32 decoration_number(Id id, const std::string& name, u32 member = kWhole) const;
  void remove_decorations(const std::string& name);
  // The value of an integer constant, if it is one.
  std::optional<u64> integer(Id id) const;

 private:
  void add(Operation operation);

  std::vector<Operation> operations_;
  std::unordered_map<Id, size_t> definitions_;
  std::map<std::pair<Id, u32>, std::string> names_;
  std::map<std::tuple<Id, u32, std::string>, std::string> decorations_;
};

// Something that is valid SPIR-V, but cannot be translated. The translator adds the source line.
struct Unsupported {
  std::string what;
};

}  // namespace warpline::isa::spirv
