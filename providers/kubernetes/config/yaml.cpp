#include "config/yaml.h"

#include <fmt/core.h>
#include <yaml.h>

#include <memory>
#include <span>

#include "base/error.h"

namespace vprov::kubernetes {
namespace {

constexpr auto* kubeconfig_hint = "Correct it, or name another with KUBECONFIG.";

class YamlConverter {
 public:
  YamlConverter(yaml_document_t& document, const std::string& file) : document_(document), file_(file) {}

  Json convert(int id, int depth) {
    const auto& node = *yaml_document_get_node(&document_, id);
    // Aliases can nest without end.
    size_ += 64 + (node.type == YAML_SCALAR_NODE ? node.data.scalar.length : 0);
    if (depth > 32 || size_ > 64 << 20) {
      throw Error({file_, static_cast<int>(node.start_mark.line) + 1},
                  "the kubeconfig is nested too deeply, or has over 64 MiB", kubeconfig_hint);
    }
    if (node.type == YAML_SCALAR_NODE) {
      const std::string text(reinterpret_cast<const char*>(node.data.scalar.value), node.data.scalar.length);
      const bool is_plain = node.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
      return is_plain && (text.empty() || text == "null" || text == "~") ? Json() : Json(text);
    }
    if (node.type == YAML_SEQUENCE_NODE) {
      auto items = Json::array();
      for (const int item : std::span(node.data.sequence.items.start, node.data.sequence.items.top)) {
        items.push_back(convert(item, depth + 1));
      }
      return items;
    }
    auto object = Json::object();
    auto merged = Json::object();
    for (const auto& pair : std::span(node.data.mapping.pairs.start, node.data.mapping.pairs.top)) {
      auto key = text_of(convert(pair.key, depth + 1));
      auto value = convert(pair.value, depth + 1);
      if (key == "<<" && value.is_object()) {
        merged = std::move(value);
      } else {
        append(object, std::move(key), std::move(value));
      }
    }
    for (const auto& [key, value] : merged.items())
      append(object, key, value);  // The first of a name counts.
    return object;
  }

 private:
  yaml_document_t& document_;
  const std::string& file_;
  std::size_t size_ = 0;
};

}  // namespace

Json parse_yaml(std::string_view text, const std::string& file) {
  yaml_parser_t parser;
  yaml_parser_initialize(&parser);
  const std::unique_ptr<yaml_parser_t, decltype(&yaml_parser_delete)> parsing(&parser, yaml_parser_delete);
  yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(text.data()), text.size());
  yaml_document_t document;
  if (yaml_parser_load(&parser, &document) == 0) {
    throw Error(
        {file, static_cast<int>(parser.problem_mark.line) + 1},
        fmt::format("the kubeconfig is not YAML: {}", parser.problem != nullptr ? parser.problem : ""),
        kubeconfig_hint);
  }
  const std::unique_ptr<yaml_document_t, decltype(&yaml_document_delete)> held(&document,
                                                                               yaml_document_delete);
  return yaml_document_get_root_node(&document) == nullptr ? Json()
                                                           : YamlConverter(document, file).convert(1, 0);
}

}  // namespace vprov::kubernetes
