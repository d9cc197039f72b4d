// YAML text, for the YAML module, which gives scalars their types.

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <sstream>

#include "ruby/native.h"
#include "ruby/natives/groups.h"

namespace vprov::ruby {
namespace {
namespace yaml_text {

// The kind, the line, the anchor's number or 0, the tag ("?" for none, "!" for a quoted scalar), the text.
using Event = std::tuple<std::string_view, int, YAML::anchor_t, std::string, std::string>;

// What is wrong, its line and its column.
using Fault = std::tuple<std::string, int, int>;

class Events final : public YAML::EventHandler {
 public:
  std::vector<Event> list;

  void OnDocumentStart(const YAML::Mark& mark) override {
    // At a stray comma the parser would report empty documents for ever.
    if (mark.pos == document_start_) throw YAML::ParserException(mark, "unexpected text");
    document_start_ = mark.pos;
    add("document", mark, 0);
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add("scalar", mark, anchor); }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override { add("alias", mark, anchor); }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    add("scalar", mark, anchor, tag, value);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    add("sequence", mark, anchor, tag);
  }
  void OnSequenceEnd() override { add("end", {}, 0); }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    add("mapping", mark, anchor, tag);
  }
  void OnMapEnd() override { add("end", {}, 0); }

 private:
  void add(std::string_view kind, const YAML::Mark& mark, YAML::anchor_t anchor, const std::string& tag = "?",
           const std::string& text = {}) {
    list.emplace_back(kind, mark.line + 1, anchor, tag, text);
  }

  int document_start_ = -1;
};

std::pair<std::vector<Event>, std::optional<Fault>> events(const std::string& text, bool every_document) {
  std::istringstream stream(text);
  Events met;
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(met) && every_document) continue;
  } catch (const YAML::Exception& error) {
    return {{}, Fault(error.msg, error.mark.line + 1, error.mark.column + 1)};
  }
  return {std::move(met.list), std::nullopt};
}

}  // namespace yaml_text
}  // namespace

void define_yaml_natives(Natives& natives) {
  natives.define<yaml_text::events>("yaml_events");
}

}  // namespace vprov::ruby
