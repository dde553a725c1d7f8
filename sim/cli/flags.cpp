#include "sim/cli/flags.h"

#include <fmt/format.h>

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/variables_map.hpp>
#include <iostream>
#include <list>

#include "isa/base/errors.h"
#include "sim/io/number.h"
#include "sim/plugin.h"

namespace warpline::cli {

namespace po = boost::program_options;

struct Flags::Parser {
  static constexpr unsigned kHelpWidth = 110;

  std::string usage, description;
  std::list<po::options_description> sections;
  std::string operand_name;
  Words* operands = nullptr;
  size_t least_operands = 0, most_operands = 0;

  [[noreturn]] void fail(std::string_view message) const {
    throw InputError(fmt::format("{}\nusage: warpline {} (--help says more)", message, usage));
  }
};

Flags::Flags(std::string usage, std::string description)
    : parser_(new Parser{std::move(usage), std::move(description)}) {
  section("Flags");
  parser_->sections.back().add_options()("help,h", "print this help");
}

Flags::~Flags() = default;

void Flags::section(const std::string& title) { parser_->sections.emplace_back(title, Parser::kHelpWidth); }

void Flags::add(const char* name, bool& is_given, const std::string& help) {
  auto* value = po::bool_switch()->notifier([&is_given](bool given) { is_given |= given; });
  parser_->sections.back().add_options()(name, value, help.c_str());
}

void Flags::add(const char* name, const char* value_name, std::function<void(const std::string&)> take,
                const std::string& help) {
  const auto notify = [take = std::move(take), flag = std::string(name)](const std::string& text) {
    try {
      if (text.empty()) throw InputError("the value is empty");
      take(text);
    } catch (const InputError& error) {
      throw InputError(fmt::format("--{}: {}", flag.substr(0, flag.find(',')), error.what()));
    }
  };
  parser_->sections.back().add_options()(name, po::value<std::string>()->value_name(value_name)->notifier(notify),
                                         help.c_str());
}

void Flags::add(const char* name, const char* value_name, std::string& value, const std::string& help) {
  add(name, value_name, [&value](const std::string& text) { value = text; }, help);
}

void Flags::add(const char* name, const char* value_name, u64& count, const std::string& help, u64 least, u64 most) {
  add(name, value_name, [=, &count](const std::string& text) { count = parse_count(text, least, most); }, help);
}

void Flags::add(const char* name, const char* value_name, Words& values, const std::string& help) {
  parser_->sections.back().add_options()(name, po::value(&values)->value_name(value_name), help.c_str());
}

void Flags::add_plugin_flag(Words* files) {
  const auto load = [](const Words& given) {
    for (const std::string& file : given) load_plugin(file);
  };
  parser_->sections.back().add_options()("plugin", po::value(files)->value_name("FILE")->notifier(load),
                                         "load a shared library of policies; may be repeated");
}

void Flags::operands(const char* name, Words& values, size_t least, size_t most) {
  parser_->operand_name = name;
  parser_->operands = &values;
  parser_->least_operands = least;
  parser_->most_operands = most;
}

bool Flags::parse(const Words& words) {
  po::options_description all(Parser::kHelpWidth);
  for (const po::options_description& section : parser_->sections) all.add(section);
  Words operands;
  try {
    // No abbreviations: a later release could make one ambiguous.
    const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    const po::parsed_options parsed = po::command_line_parser(words).options(all).style(style).run();
    po::variables_map given;
    po::store(parsed, given);
    if (given.count("help")) {
      std::cout << "usage: warpline " << parser_->usage << "\n\n" << parser_->description << '\n' << all;
      return false;
    }
    operands = po::collect_unrecognized(parsed.options, po::include_positional);
    po::notify(given);
  } catch (const po::unknown_option& error) {
    Words names;
    for (const auto& option : all.options()) names.push_back("--" + option->long_name());
    const std::string name = error.get_option_name().substr(0, error.get_option_name().find('='));
    parser_->fail("unknown flag " + quote(name) + near_miss(name, names));
  } catch (const po::error& error) {
    parser_->fail(error.what());
  }
  if (operands.size() < parser_->least_operands) parser_->fail(parser_->operand_name + " is missing");
  if (operands.size() > parser_->most_operands) parser_->fail("unexpected " + quote(operands[parser_->most_operands]));
  if (parser_->operands) *parser_->operands = std::move(operands);
  return true;
}

}  // namespace warpline::cli
