#include "sim/explain/page/template.h"

#include <algorithm>
#include <kainjow/mustache.hpp>
#include <nlohmann/json.hpp>

#include "sim/io/embedded.h"

namespace warpline {
const EmbeddedFiles& page_files();
}

namespace warpline::explain {
namespace {

namespace mustache = kainjow::mustache;

// Nothing, empty text and false all skip a section.
mustache::data template_data(const Json& json) {
  if (json.is_structured()) {
    mustache::data data(json.is_array() ? mustache::data::type::list : mustache::data::type::object);
    for (const auto& item : json.items()) {
      json.is_array() ? data.push_back(template_data(item.value())) : data.set(item.key(), template_data(item.value()));
    }
    return data;
  }
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_null() || (json.is_string() && json.get_ref<const std::string&>().empty())) return false;
  return json.is_string() ? json.get<std::string>() : json.dump();
}

}  // namespace

std::string render_template(std::string_view text, const Json& model) {
  mustache::data data = template_data(model);
  for (const auto& [file, bytes] : page_files()) {
    std::string key = file;
    std::ranges::replace(key, '.', '_');
    data.set(key, file.ends_with(".html")
                      ? mustache::data(mustache::partial([contents = bytes] { return std::string(contents); }))
                      : mustache::data(std::string(bytes)));
  }
  mustache::mustache whole{std::string(text)};
  std::string html = whole.render(data);
  if (!whole.is_valid()) throw std::logic_error("the page's template is broken: " + whole.error_message());
  return html;
}

}  // namespace warpline::explain
