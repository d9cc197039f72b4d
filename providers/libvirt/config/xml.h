#pragma once

#include <string>
#include <vector>

namespace pugi {
class xml_document;
class xml_node;
}  // namespace pugi

namespace vprov::libvirt {

// An XML element as a value, so that code has the shape of the document that it builds.
// An attribute without a value and an element without a name are left out.
struct Xml {
  struct Attribute {
    std::string name;
    std::string value;
  };

  std::string name;
  std::vector<Attribute> attributes;
  std::vector<Xml> children;
  std::string text;

  void add(Xml child) { children.push_back(std::move(child)); }
  void add_all(const std::vector<Xml>& more) { children.insert(children.end(), more.begin(), more.end()); }

  void append_to(pugi::xml_node parent) const;
  std::string str() const;
};

Xml element(std::string name, std::vector<Xml::Attribute> attributes = {}, std::vector<Xml> children = {});
// Each of these three is left out if it would be empty.
Xml text_element(std::string name, std::string text, std::vector<Xml::Attribute> attributes = {});
Xml optional_element(std::string name, std::vector<Xml::Attribute> attributes);
Xml only_if(bool wanted, Xml xml);

// The element in a domain's or network's <metadata> that marks it as vprov's.
Xml owner_mark(const std::string& project, std::vector<Xml::Attribute> attributes);
// Null if vprov did not make `root`.
pugi::xml_node find_owner_mark(pugi::xml_node root);

pugi::xml_document parse_xml(const std::string& text);
std::string xml_text(const pugi::xml_document& document);

}  // namespace vprov::libvirt
