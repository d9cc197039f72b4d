#pragma once

#include <string>
#include <string_view>

namespace vprov {

// What the programs that list or pack a guest's files print as errors. Each line counts, however many follow.
class Complaint {
 public:
  void add(std::string_view bytes);

  // The end of it.
  std::string_view text() const;
  // The last line that tells of more than a file that has gone or grown meanwhile, or else text().
  std::string_view cause() const { return cause_.empty() ? text() : cause_; }
  bool is_harmless() const { return cause_.empty() && tail_.ends_with('\n'); }
  // A file has shrunk or cannot be read. GNU's tar fills it up with zeros, and BusyBox's stops there.
  bool tells_of_short_read() const { return tells_of_short_read_; }

 private:
  void judge(std::string_view line);

  std::string tail_;
  std::string cause_;
  bool tells_of_short_read_ = false;
};

}  // namespace vprov
