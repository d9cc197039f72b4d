#include "state/project_lock.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <fstream>

#include "base/environment.h"
#include "base/formats/digest.h"
#include "base/inherited.h"
#include "base/text.h"
#include "base/workers.h"

namespace vprov {
namespace {

// It holds the token, and a borrower locks it. It goes only under that lock.
constexpr auto* loan_file = "lock.lent";

bool holds_token(const fs::path& file, const std::string& token) {
  std::string stored;
  return std::ifstream(file) >> stored && stored == token;
}

[[noreturn]] void throw_in_use(const std::string& holder) {
  throw Error("this project is in use by " + holder,
              "Wait for it to finish, or end it. 'status', 'ssh' and 'logs' work meanwhile.");
}

}  // namespace

ProjectLock::Loan::Loan(const ProjectLock& lock) : file_(lock.folder_ / loan_file), token_(random_hex(16)) {
  write_atomically(file_, token_);
}

ProjectLock::Loan::~Loan() {
  problems_of([&] {
    fs::resize_file(file_, 0);
    const auto returned = FileLock::wait_for(file_);
    fs::remove(file_);
  });
}

ProjectLock::ProjectLock(fs::path folder, const std::string& command)
    : folder_(std::move(folder)), borrowed_(borrow()) {
  if (!borrowed_) take(command);
}

bool ProjectLock::borrow() {
  const auto token = environment(variable);
  const auto file = folder_ / loan_file;
  if (!token || !holds_token(file, *token)) return false;
  auto turn = FileLock::wait_for(file);
  if (!holds_token(file, *token)) return false;
  held_ = std::move(turn);
  // A command that this one's steps or triggers run would wait for its turn for ever.
  set_variable(variable, std::nullopt);
  return true;
}

void ProjectLock::take(const std::string& command) {
  const auto file = folder_ / "lock";
  held_ = FileLock::try_take(file);
  if (!held_) throw_in_use(std::string(trim(read_file(file))));
  // A borrower may have outlived its lender.
  if (const auto lent = folder_ / loan_file; fs::exists(lent)) {
    const auto returned = FileLock::try_take(lent);
    if (!returned) throw_in_use(fmt::format("a command that {} has left running", trim(read_file(file))));
    fs::remove(lent);
  }
  write_all(open_file(file, O_WRONLY | O_TRUNC), fmt::format("process {} (vprov {})\n", ::getpid(), command));
}

}  // namespace vprov
