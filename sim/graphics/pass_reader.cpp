#include "sim/graphics/pass_reader.h"

#include <fmt/format.h>

#include <cstring>

#include "sim/graphics/mesh.h"
#include "sim/graphics/target.h"
#include "sim/source/shaders.h"
#include "sim/workload/elements.h"

namespace warpline {
namespace {

namespace graphics = arch::graphics;
using isa::spirv::GraphicsShader;
using isa::spirv::ShaderWord;

constexpr u64 kMostTriangles = 1 << 24, kMostDraws = 4096;

std::vector<Yaml> one_or_list(const Yaml& value) { return value.is_list() ? value.items() : std::vector{value}; }

template <class Choice>
void read_option(const Yaml& entry, std::string_view key, const std::vector<std::string>& names, Choice& choice) {
  if (const Yaml* value = entry.find(key)) choice = static_cast<Choice>(value->as_choice(key, names));
}

u64 count_or(const Yaml& entry, std::string_view key, u64 otherwise, u64 least, u64 most) {
  const Yaml* value = entry.find(key);
  return value ? value->as_count(least, most) : otherwise;
}

arch::PassBarrier read_barrier(const Yaml& value) {
  std::array<bool, 4> has{};
  for (const Yaml& step : one_or_list(value))
    has[step.as_choice("step of a barrier", {"flush_rops", "invalidate_l1", "invalidate_l2", "none"})] = true;
  return {has[0], has[1], has[2]};
}

void read_state(const Yaml& entry, bool has_depth, graphics::Draw& draw) {
  read_option(entry, "cull", {"none", "back", "front"}, draw.cull);
  read_option(entry, "blend", {"none", "alpha", "add", "multiply"}, draw.blend);
  read_option(entry, "depth_test",
              {"never", "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal", "always"},
              draw.compare);
  if (const Yaml* flag = entry.find("depth_write")) draw.writes_depth = flag->as_flag();
  if (has_depth) return;
  for (const char* key : {"depth_test", "depth_write"}) {
    if (const Yaml* value = entry.find(key)) value->fail("the pass has no 'depth' target");
  }
  draw.compare = graphics::Compare::Always;
  draw.writes_depth = false;
}

u32 find_output(const GraphicsShader& shader, ShaderWord::Kind kind, u32 location = 0, u32 component = 0) {
  const auto found = std::ranges::find_if(shader.outputs, [&](const ShaderWord& word) {
    return word.kind == kind && word.component == component &&
           (kind != ShaderWord::Kind::Location || word.location == location);
  });
  return found == shader.outputs.end() ? isa::kNowhere : found - shader.outputs.begin();
}

graphics::OutputVector find_vector(const GraphicsShader& shader, ShaderWord::Kind kind, u32 location = 0) {
  graphics::OutputVector words;
  for (u32 component = 0; component < words.size(); ++component)
    words[component] = find_output(shader, kind, location, component);
  return words;
}

graphics::FragmentStage connect(const GraphicsShader& vertex, const GraphicsShader& shader, u32 colours) {
  using enum ShaderWord::Kind;
  graphics::FragmentStage stage;
  for (const ShaderWord& input : shader.inputs) {
    const u32 output = find_output(vertex, Location, input.location, input.component);
    if (input.kind == Location &&
        (output == isa::kNowhere || is_real(vertex.outputs[output].type) != is_real(input.type))) {
      throw InputError(fmt::format("the vertex shader has no output like component {} of this shader's location {}",
                                   input.component, input.location));
    }
    stage.inputs.push_back({input, output});
  }
  for (const ShaderWord& output : shader.outputs) {
    if (output.kind == Location && output.location < colours && !is_real(output.type))
      throw InputError(fmt::format("location {} holds integers, but a colour target takes reals", output.location));
  }
  for (u32 location = 0; location < colours; ++location)
    stage.colours.push_back(find_vector(shader, Location, location));
  stage.depth = find_output(shader, FragDepth);
  stage.discarded = find_output(shader, Discarded);
  stage.early_fragment_tests = shader.early_fragment_tests;
  stage.writes_memory = shader.writes_memory;
  return stage;
}

void flatten(const Yaml& value, std::vector<Yaml>& scalars) {
  if (!value.is_list()) return scalars.push_back(value);
  for (const Yaml& item : value.items()) flatten(item, scalars);
}

template <class Element>
BufferSpec buffer_holding(std::vector<Element> elements, isa::Type type, std::string name, const Yaml& entry) {
  BufferSpec buffer{.name = std::move(name), .entry = entry, .type = type, .count = elements.size()};
  buffer.initialise = [kept = std::make_shared<std::vector<Element>>(std::move(elements))](
                          std::span<u8> bytes, Workers&) { std::memcpy(bytes.data(), kept->data(), bytes.size()); };
  return buffer;
}

}  // namespace

bool keeps_l1s(const LaunchSpec& launch) {
  return launch.pass && launch.pass->has_own_barrier && !launch.pass->pass.barrier.invalidate_l1;
}

LaunchSpec PassReader::read(const Yaml& entry, bool cache_actions) {
  entry.allow_keys({"pass", "colour", "depth", "draws", "barrier", "cache_actions"});
  const Yaml& name = entry.require("pass");
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) || c == '_'; };
  if (!std::isalpha(static_cast<unsigned char>(name.text()[0])) || !std::ranges::all_of(name.text(), is_plain))
    name.fail("a pass's name has letters, digits and _, and starts with a letter");
  if (!names_.insert(name.text()).second) name.fail("another pass already is " + quote(name.text()));

  if (ptx_.empty()) ptx_ = PassLinker::kDeclarations;
  auto spec = std::make_shared<PassSpec>();
  if (const Yaml* colours = entry.find("colour")) {
    if (one_or_list(*colours).size() > graphics::kMaxColourTargets)
      colours->fail(fmt::format("a pass is limited to {} colour targets", graphics::kMaxColourTargets));
    for (const Yaml& colour : one_or_list(*colours)) read_attachment(colour, false, *spec);
  }
  spec->pass.colour_count = spec->attachments.size();
  if (const Yaml* depth = entry.find("depth")) read_attachment(*depth, true, *spec);
  if (spec->attachments.empty()) entry.fail("a pass needs a 'colour' or a 'depth' target");
  if (const Yaml* barrier = entry.find("barrier")) {
    spec->pass.barrier = read_barrier(*barrier);
    spec->has_own_barrier = true;
  }
  PassLinker linker;
  if (const Yaml* draws = entry.find("draws")) {
    if (draws->items().size() > kMostDraws) draws->fail(fmt::format("a pass is limited to {} draws", kMostDraws));
    for (const Yaml& draw : draws->items()) read_draw(draw, linker, *spec);
  }

  ptx_ += linker.kernel(name.text());

  LaunchSpec launch{.entry = entry, .kernel = name.text()};
  const Yaml* own_actions = entry.find("cache_actions");
  launch.cache_actions = own_actions ? own_actions->as_flag() : cache_actions;
  launch.pass = std::move(spec);
  return launch;
}

size_t PassReader::find_buffer(const Yaml& name, bool is_target) const {
  std::vector<std::string> others;
  for (const BufferSpec& buffer : workload_.buffers) {
    if (buffer.target.has_value() != is_target) continue;
    if (buffer.name != name.text()) {
      others.push_back(buffer.name);
    } else if (buffer.count == 0 || buffer.data_share) {
      name.fail("a draw needs a buffer in global memory, with a 'count'");
    } else {
      return &buffer - workload_.buffers.data();
    }
  }
  name.fail(unknown(is_target ? "target" : "buffer", name.text(), others));
}

void PassReader::read_attachment(const Yaml& entry, bool is_depth, PassSpec& spec) const {
  const Yaml& name = entry.is_map() ? entry.require("target") : entry;
  const size_t index = find_buffer(name, true);
  const BufferSpec& target = workload_.buffers[index];
  if (is_depth_target(target) != is_depth)
    name.fail(is_depth ? "a depth target needs 'format: depth32f'" : "a depth32f target cannot take colour");
  if (std::ranges::count(spec.attachments, index)) name.fail("the pass has this target already");
  spec.attachments.push_back(index);
  graphics::Attachment& attachment = spec.pass.attachments.emplace_back(graphics::Attachment{*target.target});
  if (attachment.image.width != spec.pass.width() || attachment.image.height != spec.pass.height())
    name.fail(fmt::format("the pass's other targets have {} x {} pixels", spec.pass.width(), spec.pass.height()));
  attachment.clear[is_depth ? 0 : 3] = 1;
  if (!entry.is_map()) return;

  entry.allow_keys({"target", "load", "store", "clear"});
  read_option(entry, "load", {"load", "clear", "dont_care"}, attachment.load);
  read_option(entry, "store", {"dont_care", "store"}, attachment.stores);
  const Yaml* clear = entry.find("clear");
  if (!clear) return;
  if (attachment.load != graphics::Attachment::Load::Clear) clear->fail("'clear' needs 'load: clear'");
  const std::vector<Yaml> values = one_or_list(*clear);
  if (values.size() != attachment.image.channels)
    clear->fail(attachment.image.channels == 1 ? "expected one number" : "expected four numbers");
  for (size_t i = 0; i < values.size(); ++i)
    attachment.clear[i] = std::bit_cast<float>(static_cast<u32>(read_element(values[i], isa::Type::F32)));
  if (is_depth && !(attachment.clear[0] >= 0 && attachment.clear[0] <= 1)) clear->fail("a depth lies from 0 to 1");
}

void PassReader::read_draw(const Yaml& entry, PassLinker& linker, PassSpec& spec) {
  entry.allow_keys({"vertex_shader", "vertex_args", "fragment_shader", "fragment_args", "mesh", "attributes", "indices",
                    "first", "count", "cull", "depth_test", "depth_write", "blend"});
  graphics::Draw& draw = spec.pass.draws.emplace_back(graphics::Draw{entry.where()});
  PassSpec::DrawSpec& draw_spec = spec.draws.emplace_back();
  read_state(entry, spec.pass.has_depth(), draw);
  const Geometry geometry = read_geometry(entry);
  draw_spec.indices = geometry.indices;
  read_range(entry, geometry, draw);

  const Shader& vertex = shader_at(entry.require("vertex_shader"), false);
  draw.vertex.position = find_vector(vertex, ShaderWord::Kind::Position);
  if (draw.vertex.position[3] == isa::kNowhere) entry.require("vertex_shader").fail("the shader writes no position");
  draw_spec.vertex = read_arguments(entry, "vertex_args", vertex, spec);
  linker.add_vertex_shader(vertex, bind_attributes(entry, geometry, vertex, spec), draw_spec.vertex, draw.vertex);

  if (!entry.find("fragment_shader") && !entry.find("fragment_args") && !entry.find("blend") && spec.pass.has_depth())
    return;
  const Yaml& name = entry.require("fragment_shader");
  const Shader& fragment = shader_at(name, true);
  draw.fragment = name.blame([&] { return connect(vertex, fragment, spec.pass.colour_count); });
  draw_spec.fragment = read_arguments(entry, "fragment_args", fragment, spec);
  linker.add_fragment_shader(fragment, draw_spec.fragment, *draw.fragment);
}

PassReader::Geometry PassReader::read_geometry(const Yaml& entry) {
  const Yaml *indices = entry.find("indices"), *attributes = entry.find("attributes");
  if (const Yaml* mesh = entry.find("mesh")) {
    if (indices || attributes) mesh->fail("a mesh has its own 'indices' and 'attributes'");
    return geometry_of_mesh(*mesh);
  }
  Geometry geometry;
  if (indices) {
    const isa::Type type = workload_.buffers[geometry.indices.emplace(find_buffer(*indices, false))].type;
    if (type != isa::Type::U16 && type != isa::Type::U32) indices->fail("indices are u16 or u32");
  }
  for (const Yaml& attribute : attributes ? one_or_list(*attributes) : std::vector<Yaml>{}) {
    attribute.allow_keys({"buffer", "components", "stride", "offset"});
    const size_t index = find_buffer(attribute.require("buffer"), false);
    const BufferSpec& buffer = workload_.buffers[index];
    if (bytes_of(buffer.type) != 4) attribute.require("buffer").fail("attributes are f32, u32 or s32");
    const u64 components = attribute.require("components").as_count(1, std::min<u64>(4, buffer.count));
    geometry.attributes.push_back({index, components, count_or(attribute, "stride", components, 1, 1 << 16),
                                   count_or(attribute, "offset", 0, 0, buffer.count - components)});
  }
  return geometry;
}

const PassReader::Geometry& PassReader::geometry_of_mesh(const Yaml& name) {
  if (const auto known = meshes_.find(name.text()); known != meshes_.end()) return known->second;
  const std::filesystem::path file = workload_.file.parent_path() / name.text();
  Mesh mesh = name.blame([&] { return read_mesh(file); });
  std::vector<BufferSpec>& buffers = workload_.buffers;
  const std::string stem = file.stem().string();
  const auto add = [&](BufferSpec buffer) {
    while (std::ranges::count(buffers, buffer.name, &BufferSpec::name) ||
           std::ranges::count(workload_.textures, buffer.name, &TextureSpec::name)) {
      buffer.name += '_';
    }
    buffers.push_back(std::move(buffer));
    return buffers.size() - 1;
  };
  Geometry geometry{add(buffer_holding(std::move(mesh.indices), isa::Type::U32, stem + ".indices", name))};
  const size_t vertices = add(buffer_holding(std::move(mesh.vertices), isa::Type::F32, stem + ".vertices", name));
  u64 offset = 0;
  for (const u32 components : Mesh::kComponents)
    geometry.attributes.push_back({vertices, components, Mesh::kStride, std::exchange(offset, offset + components)});
  return meshes_[name.text()] = std::move(geometry);
}

void PassReader::read_range(const Yaml& entry, const Geometry& geometry, graphics::Draw& draw) const {
  for (const AttributeSource& source : geometry.attributes) {
    const u64 after_first = workload_.buffers[source.buffer].count - source.offset - source.components;
    draw.vertices = std::min(draw.vertices, after_first / source.stride + 1);
  }
  u64 available = std::min<u64>(draw.vertices, UINT32_MAX);
  if (geometry.indices) {
    available = std::min<u64>(workload_.buffers[*geometry.indices].count, UINT32_MAX);
    draw.index_bytes = bytes_of(workload_.buffers[*geometry.indices].type);
  } else if (geometry.attributes.empty()) {
    entry.require("count");
  }
  draw.first = count_or(entry, "first", 0, 0, available - 1);
  const u64 count = count_or(entry, "count", available - draw.first, 3, available - draw.first);
  if (count % 3) entry.fail(fmt::format("{} vertices do not make whole triangles", count));
  if (count / 3 > kMostTriangles) entry.fail(fmt::format("a draw is limited to {} triangles", kMostTriangles));
  draw.triangles = count / 3;
}

std::vector<u32> PassReader::bind_attributes(const Yaml& entry, const Geometry& geometry, const Shader& shader,
                                             PassSpec& spec) const {
  std::map<u32, u32> components;  // that the shader reads of each location
  for (const ShaderWord& input : shader.inputs) {
    if (input.kind != ShaderWord::Kind::Location) continue;
    if (input.location >= geometry.attributes.size())
      entry.fail(fmt::format("the vertex shader reads location {}, which has no attribute", input.location));
    const BufferSpec& buffer = workload_.buffers[geometry.attributes[input.location].buffer];
    if (is_real(buffer.type) != is_real(input.type)) {
      entry.fail(fmt::format("the vertex shader reads location {} as {}, but buffer {} holds {}", input.location,
                             name_of(input.type), quote(buffer.name), name_of(buffer.type)));
    }
    components[input.location] = std::max(components[input.location], input.component + 1);
  }
  std::vector<u32> locations;
  for (const auto& [location, read] : components) {
    const AttributeSource& source = geometry.attributes[location];
    locations.push_back(location);
    spec.draws.back().attributes.push_back(source.buffer);
    spec.pass.draws.back().vertex.attributes.push_back(
        {4 * source.offset, static_cast<u32>(4 * source.stride), std::min<u32>(read, source.components)});
  }
  return locations;
}

const PassReader::Shader& PassReader::shader_at(const Yaml& name, bool is_fragment) {
  const auto [known, is_new] = shaders_.try_emplace(name.text());
  Shader& shader = known->second;
  if (is_new) {
    shader = name.blame(
        [&] { return read_graphics_shader(workload_.file.parent_path() / name.text(), {}, "shader", next_file_); });
    next_file_ += shader.files;
    ptx_ += shader.file_table;
  }
  if (shader.is_fragment != is_fragment)
    name.fail(fmt::format("this is a {} shader", shader.is_fragment ? "fragment" : "vertex"));
  return shader;
}

StageArguments PassReader::read_arguments(const Yaml& entry, std::string_view key, const Shader& shader,
                                          const PassSpec& spec) const {
  const Yaml* list = entry.find(key);
  std::vector<Yaml> values;
  if (list) flatten(*list, values);
  if (values.size() != shader.arguments.size()) {
    (list ? *list : entry)
        .fail(
            fmt::format("'{}' needs {} values, not {}: the resources by binding, and each number of the push constants",
                        key, shader.arguments.size(), values.size()));
  }
  StageArguments arguments;
  for (const Yaml& value : values) {
    for (const size_t target : spec.attachments) {
      if (!value.is_map() && value.text() == workload_.buffers[target].name)
        value.fail("a pass cannot sample a target that it draws to");
    }
    arguments.values.push_back({value, shader.arguments[arguments.values.size()], 0});
  }
  return arguments;
}

}  // namespace warpline
