#pragma once

#include <limits>
#include <string>
#include <vector>

#include "model/scoped_options.h"

namespace vprov::libvirt {

using Names = std::vector<std::string>;

bool is_among(const std::string& name, const Names& names);

// Reads settings and remembers what was asked for, so that the rest can be reported.
// A wrong value becomes a finding and reads as the default: nothing here throws.
class Reader {
 public:
  // With a `prefix`, a name may also be written with it, and that form wins.
  Reader(Settings settings, Findings& findings, std::string prefix = {});

  const Setting* take(const std::string& name);
  // For the options that the model has read.
  void skip(const Names& names);
  std::string text(const std::string& name, std::string otherwise = {});
  std::string required(const std::string& name);
  std::string choice(const std::string& name, const Names& choices, std::string otherwise = {});
  Names texts(const std::string& name);
  bool flag(const std::string& name, bool otherwise = false);
  // From 1 to `most`.
  int number(const std::string& name, int otherwise = 0, int most = std::numeric_limits<int>::max());
  std::string mac(const std::string& name);
  // Checks a `word` that the setting `name` gives for an element or attribute, where XML has no quoting.
  std::string xml_name(const std::string& name, std::string word);
  // In bytes, from "20G" and the like. A bare number counts in `unit`.
  std::uint64_t size(const std::string& name, std::uint64_t unit, std::uint64_t otherwise = 0);

  // Passes each call of `name` to `read`, with a reader of its keywords, and reports those left unread.
  void each_call(const std::string& name, auto&& read) {
    for (const auto& call : take_calls(name)) {
      Reader keywords = keywords_of(call);
      read(keywords, call.arguments);
      keywords.report_rest("option of '" + name + "'");
    }
  }
  std::vector<Call> take_calls(const std::string& name);

  Location where(const std::string& name = {}) const;
  void error(const std::string& name, std::string what, std::string hint = {});
  void notice(const std::string& name, std::string what, std::string hint = {});
  Findings& findings() const { return findings_; }

  // What nobody asked for, less the options that carry another provider's prefix.
  std::vector<Setting> rest() const;
  // The names that were asked for, as values or as calls.
  Names asked() const;
  // Gives each of rest() a notice that it has no effect.
  void report_rest(const std::string& noun);

 private:
  ScopedOptions scoped() const { return {settings_, prefix_, findings_}; }
  Reader keywords_of(const Call& call) const;

  Settings settings_;
  Findings& findings_;
  std::string prefix_;
  Names asked_values_;
  Names asked_calls_;
};

}  // namespace vprov::libvirt
