#pragma once

#include <optional>
#include <streambuf>

#include "sdk/folders/copy/host_folder.h"
#include "sdk/folders/tar_stream.h"

namespace vprov {

// Files of the host's as a command's input, read piece by piece as the guest takes them.
class OutgoingFiles : public std::streambuf {
 public:
  enum class Form { tar, shell_code };
  using Report = std::function<void(std::uint64_t done, std::uint64_t total)>;

  OutgoingFiles(const HostFolder& host, const FileStates& files, Form form, Report report);

 private:
  int_type underflow() override;
  void begin(const std::string& name, const FileState& state);
  void read_on();

  const HostFolder& host_;
  const FileStates& files_;
  FileStates::const_iterator next_;
  Report report_;
  std::string piece_;
  std::optional<TarStream> tar_;  // None for shell code.
  std::string closing_;           // The shell code that ends the present file.
  Fd file_;
  std::int64_t missing_ = 0;
  std::uint64_t done_ = 0;
  std::uint64_t total_ = 0;
};

}  // namespace vprov
