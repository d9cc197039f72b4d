#include "config/xml.h"

#include <pugixml.hpp>

#include <algorithm>
#include <sstream>

#include "base/error.h"

namespace vprov::libvirt {

void Xml::append_to(pugi::xml_node parent) const {
  if (name.empty()) return;
  auto node = parent.append_child(name.c_str());
  for (const auto& attribute : attributes) {
    if (!attribute.value.empty()) node.append_attribute(attribute.name.c_str()) = attribute.value.c_str();
  }
  if (!text.empty()) node.text() = text.c_str();
  for (const auto& child : children) child.append_to(node);
}

std::string Xml::str() const {
  pugi::xml_document document;
  append_to(document);
  return xml_text(document);
}

Xml element(std::string name, std::vector<Xml::Attribute> attributes, std::vector<Xml> children) {
  return {std::move(name), std::move(attributes), std::move(children)};
}

Xml text_element(std::string name, std::string text, std::vector<Xml::Attribute> attributes) {
  if (text.empty()) return {};
  return {std::move(name), std::move(attributes), {}, std::move(text)};
}

Xml optional_element(std::string name, std::vector<Xml::Attribute> attributes) {
  if (std::ranges::all_of(attributes, &std::string::empty, &Xml::Attribute::value)) return {};
  return element(std::move(name), std::move(attributes));
}

Xml only_if(bool wanted, Xml xml) {
  return wanted ? std::move(xml) : Xml{};
}

Xml owner_mark(const std::string& project, std::vector<Xml::Attribute> attributes) {
  attributes.insert(attributes.begin(), {{"xmlns:vprov", "urn:vprov:1"}, {"project", project}});
  return element("vprov:owner", std::move(attributes));
}

pugi::xml_node find_owner_mark(pugi::xml_node root) {
  return root.child("metadata").child("vprov:owner");
}

pugi::xml_document parse_xml(const std::string& text) {
  pugi::xml_document document;
  if (const auto result = document.load_string(text.c_str()); !result) {
    throw Error(std::string("cannot read libvirt's XML: ") + result.description());
  }
  return document;
}

std::string xml_text(const pugi::xml_document& document) {
  std::ostringstream text;
  document.save(text, "  ", pugi::format_indent | pugi::format_no_declaration);
  return text.str();
}

}  // namespace vprov::libvirt
