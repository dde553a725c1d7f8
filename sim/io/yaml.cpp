#include "sim/io/yaml.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include "sim/io/files.h"
#include "sim/io/number.h"

namespace warpline {

// The keys and indices that lead to a value, as a chain back to the document.
struct KeyPath {
  std::shared_ptr<const KeyPath> parent;
  std::string step;  // ".key" or "[3]"

  std::string text() const { return parent ? parent->text() + step : step.substr(step.starts_with('.')); }
};

struct Yaml::Node {
  std::shared_ptr<const std::string> file;
  int line = 0, column = 0;
  Kind kind = Kind::Empty;
  std::string text;
  std::vector<Yaml> items;
  std::vector<Entry> entries;
  std::shared_ptr<const KeyPath> path;
};

// Builds the tree from yaml-cpp's events, which lets it stop at a limit before the memory has been spent.
class YamlBuilder : public YAML::EventHandler {
 public:
  explicit YamlBuilder(const std::string& file) : file_(std::make_shared<std::string>(file)) {}

  Yaml build(std::string text) {
    for (size_t i = 0; i < text.size(); ++i) {
      if (text[i] == '\r' && text[i + 1] != '\n') text[i] = '\n';  // a line break in YAML, but not in yaml-cpp
    }
    refuse_runaway_brackets(text);
    std::istringstream stream(text);
    try {
      YAML::Parser parser(stream);
      while (parser.HandleNextDocument(*this)) {
      }
    } catch (const YAML::Exception& error) {
      fail(error.mark, fmt::format("not valid YAML: {}{}", error.msg, likely_cause(text)));
    }
    return root_ ? *root_ : Yaml(make({}, Yaml::Kind::Empty));
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // yaml-cpp takes a stray comma for the start of one empty document after another.
    if (mark.pos == std::exchange(document_start_, mark.pos)) fail(mark, "not valid YAML: unexpected character");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    open(mark, Yaml::Kind::Empty, anchor);
    // The mark is that of whatever comes next. A key's missing value is better found at the key.
    const Yaml::Node* parent = open_.size() > 1 ? open_[open_.size() - 2].node.get() : nullptr;
    if (parent && parent->kind == Yaml::Kind::Map && parent->items.size() % 2) {
      open_.back().node->line = parent->items.back().node_->line;
      open_.back().node->column = parent->items.back().node_->column;
    }
    close();
  }
  void OnScalar(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor, const std::string& text) override {
    open(mark, Yaml::Kind::Scalar, anchor);
    count(mark, {.values = text.size() / 64});
    open_.back().node->text = text;
    close();
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) fail(mark, "an alias cannot stand inside the value that it names");
    count(mark, found->second.second);
    add(found->second.first);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(mark, Yaml::Kind::List, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(mark, Yaml::Kind::Map, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Size {
    u64 values = 0;
    size_t depth = 0;
  };
  struct Unfinished {
    std::shared_ptr<Yaml::Node> node;
    YAML::anchor_t anchor;
    u64 values_before;
    size_t deepest;
  };

  static std::string_view likely_cause(const std::string& text) {
    if (text.find("\n\t") != std::string::npos) return " (indent with spaces, not tabs)";
    if (text.find("\xC2\xA0") != std::string::npos) return " (the file has no-break spaces: use plain ones)";
    return "";
  }

  // yaml-cpp queues all the tokens of a bracketed value before it reports the first.
  void refuse_runaway_brackets(const std::string& text) const {
    constexpr int kHopeless = 10'000;
    int depth = 0;
    u64 marks = 0;
    YAML::Mark mark;
    for (const char c : text) {
      depth = std::max(0, depth + (c == '[' || c == '{') - (c == ']' || c == '}'));
      marks += (c == ',' || c == ':') + 2 * (c == '[' || c == '{');
      if (depth > kHopeless) fail_too_deep(mark);
      if (marks > kMaxYamlValues) fail_too_many(mark);
      mark.line += c == '\n';
      mark.column = c == '\n' ? 0 : mark.column + 1;
    }
  }

  std::shared_ptr<Yaml::Node> make(const YAML::Mark& mark, Yaml::Kind kind) const {
    return std::make_shared<Yaml::Node>(
        Yaml::Node{file_, std::max(mark.line, 0) + 1, std::max(mark.column, 0) + 1, kind});
  }
  [[noreturn]] void fail(const YAML::Mark& mark, std::string_view message) const {
    Yaml(make(mark, Yaml::Kind::Empty)).fail(message);
  }
  [[noreturn]] void fail_too_deep(const YAML::Mark& mark) const {
    fail(mark, fmt::format("nesting is limited to {} levels", kMaxYamlDepth));
  }
  [[noreturn]] void fail_too_many(const YAML::Mark& mark) const {
    fail(mark, fmt::format("a file is limited to {} values, with aliases expanded", with_commas(kMaxYamlValues)));
  }

  void count(const YAML::Mark& mark, Size size) {
    values_ += size.values;
    if (values_ > kMaxYamlValues) fail_too_many(mark);
    if (open_.size() + size.depth > kMaxYamlDepth) fail_too_deep(mark);
    if (!open_.empty()) open_.back().deepest = std::max(open_.back().deepest, size.depth);
  }

  // Of the value that comes next. A key has that of its map.
  std::shared_ptr<const KeyPath> next_path() const {
    constexpr size_t kLongestKey = 60;
    if (open_.empty()) return nullptr;
    const Yaml::Node& parent = *open_.back().node;
    if (parent.kind == Yaml::Kind::List)
      return std::make_shared<KeyPath>(KeyPath{parent.path, fmt::format("[{}]", parent.items.size())});
    if (parent.items.size() % 2 == 0) return parent.path;
    return std::make_shared<KeyPath>(
        KeyPath{parent.path, '.' + parent.items.back().node_->text.substr(0, kLongestKey)});
  }

  void open(const YAML::Mark& mark, Yaml::Kind kind, YAML::anchor_t anchor) {
    const std::shared_ptr<Yaml::Node> node = make(mark, kind);
    node->path = next_path();
    open_.push_back({node, anchor, values_, 0});
    count(mark, {.values = 1});
  }

  void close() {
    const Unfinished done = std::move(open_.back());
    open_.pop_back();
    if (done.node->kind == Yaml::Kind::Map) pair_up(*done.node);
    const Size size{values_ - done.values_before, done.deepest + 1};
    count({}, {.depth = size.depth});
    if (done.anchor) anchors_.insert_or_assign(done.anchor, std::pair(Yaml(done.node), size));
    add(Yaml(done.node));
  }

  void add(const Yaml& value) {
    if (!open_.empty()) return open_.back().node->items.push_back(value);
    if (value.kind() == Yaml::Kind::Empty) return;
    if (root_) value.fail("a second document starts here, but a file holds only one");
    root_ = value;
  }

  // A map's keys and values have been gathered as one list.
  static void pair_up(Yaml::Node& map) {
    std::map<std::string_view, int> lines;
    std::vector<Yaml> merged;
    for (size_t i = 0; i + 1 < map.items.size(); i += 2) {
      const Yaml &key = map.items[i], &value = map.items[i + 1];
      const auto [first, is_new] = lines.emplace(key.text(), key.node_->line);
      if (!is_new) key.fail(fmt::format("duplicate key {}, first given on line {}", quote(key.text()), first->second));
      if (key.text() == "<<") {
        merged = value.is_list() ? value.items() : std::vector{value};
      } else {
        map.entries.emplace_back(key, value);
      }
    }
    for (const Yaml& other : merged) {
      for (const Yaml::Entry& entry : other.entries()) {
        if (lines.emplace(entry.first.text(), 0).second) map.entries.push_back(entry);
      }
    }
    map.items = {};
  }

  std::shared_ptr<const std::string> file_;
  std::vector<Unfinished> open_;
  std::map<YAML::anchor_t, std::pair<Yaml, Size>> anchors_;
  std::optional<Yaml> root_;
  u64 values_ = 0;
  int document_start_ = -1;
};

Yaml::Yaml() : node_(std::make_shared<Node>(Node{std::make_shared<std::string>()})) {}

Yaml Yaml::load(const std::filesystem::path& file) { return parse(read_text(file, kMaxYamlBytes), file); }

Yaml Yaml::parse(const std::string& text, const std::string& file_name) { return YamlBuilder(file_name).build(text); }

Yaml::Kind Yaml::kind() const { return node_->kind; }

void Yaml::expect(Kind wanted) const {
  if (kind() == wanted || (kind() == Kind::Empty && wanted != Kind::Scalar)) return;
  constexpr std::array kNames{"nothing", "a single value", "a list", "a map of 'key: value'"};
  fail(fmt::format("expected {}, but found {}", kNames[static_cast<size_t>(wanted)],
                   kind() == Kind::Scalar ? quote(node_->text) : kNames[static_cast<size_t>(kind())]));
}

const std::string& Yaml::text() const {
  expect(Kind::Scalar);
  return node_->text;
}

const std::vector<Yaml>& Yaml::items() const {
  expect(Kind::List);
  return node_->items;
}

const std::vector<Yaml::Entry>& Yaml::entries() const {
  expect(Kind::Map);
  return node_->entries;
}

u64 Yaml::as_count(u64 least, u64 most) const {
  return blame([&, digits = text()] { return parse_count(digits, least, most); });
}

bool Yaml::as_flag() const { return as_choice("value", {"false", "true", "no", "yes", "off", "on"}) % 2; }

size_t Yaml::as_choice(std::string_view what, const std::vector<std::string>& choices) const {
  const auto found = std::ranges::find(choices, lower_case(text()));
  if (found == choices.end()) fail(unknown(what, text(), choices));
  return found - choices.begin();
}

const Yaml* Yaml::find(std::string_view key) const {
  const Yaml* found = nullptr;
  for (const auto& [name, value] : entries()) {
    if (lower_case(name.text()) != key) continue;
    if (found) name.fail("duplicate key " + quote(name.text()));
    found = &value;
  }
  return found;
}

const Yaml& Yaml::require(std::string_view key) const {
  const Yaml* value = find(key);
  if (!value) fail(fmt::format("the key {} is missing", quote(key)));
  return *value;
}

void Yaml::allow_keys(const std::vector<std::string>& keys) const {
  for (const Entry& entry : entries()) entry.first.as_choice("key", keys);
}

std::string Yaml::where() const {
  if (node_->file->starts_with("--")) return *node_->file;
  return fmt::format("{}:{}:{}", *node_->file, node_->line, node_->column);
}

void Yaml::fail(std::string_view message) const {
  // A compiler's messages may follow the first line.
  const size_t end = std::min({message.find(":\n"), message.find('\n'), message.size()});
  const bool has_path = node_->path && !node_->file->starts_with("--");
  throw InputError(fmt::format("{}: {}{}{}", where(), message.substr(0, end),
                               has_path ? fmt::format(" (in {})", quote(node_->path->text())) : "",
                               message.substr(end)));
}

}  // namespace warpline
