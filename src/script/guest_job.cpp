#include "script/guest_job.h"

#include <fmt/core.h>

#include "base/deadline.h"
#include "base/formats/digest.h"
#include "base/shell_code.h"
#include "base/streams/live_input.h"
#include "base/text.h"
#include "base/workers.h"
#include "embedded/script/work_folder.sh.h"
#include "script/host_guest.h"

namespace vprov {
namespace {

class PieceBuffer : public std::streambuf {
 public:
  PieceBuffer(std::string_view head, std::function<std::string_view()> next) : next_(std::move(next)) {
    show(head);
  }

 private:
  void show(std::string_view piece) {
    auto* start = const_cast<char*>(piece.data());  // It is only read.
    setg(start, start, start + piece.size());
  }

  int_type underflow() override {
    if (next_) show(next_());
    return gptr() == egptr() ? traits_type::eof() : traits_type::to_int_type(*gptr());
  }

  std::function<std::string_view()> next_;
};

std::string in_work_folder(const std::string& attempt, Site site, std::string_view code) {
  // Scripts empty /tmp and /var/tmp, as systemd does while it boots, and mount over them. Nothing does so to
  // /.
  const auto* places = site == Site::guest ? "places='/ /var/tmp /tmp /dev/shm' mark_places='/dev/shm /tmp'"
                                           : "places='/var/tmp /tmp' mark_places=''";
  return all_or_nothing(fmt::format("name={} {}\n{}{}\nexit\n", shell_quote(work_folder_name(attempt)),
                                    places, embedded::work_folder_sh, code));
}

// Bars all of an attempt's runs. With a suffix it bars just one, since a retry has the same name.
std::string mark_for(const std::string& attempt) {
  return work_folder_name(attempt) + ".ended";
}

void end_job(Guest& guest, const std::string& attempt, Site site, const std::string& mark) {
  const Deadline deadline(Seconds(20), {});
  const auto code = in_work_folder(attempt, site, "end_or_bar " + shell_quote(mark));
  // A user's job may have used sudo, but a guest need not have any.
  if (guest.capture(run_input, As::root, code, deadline.token()).status == 0) return;
  guest.capture(run_input, As::user, code, deadline.token());
}

int send_job(Guest& guest, const GuestJob& job, std::string code, const OutputSink& output,
             const std::stop_token& stop) {
  std::string script = run_input;
  if (job.next_piece || job.input_fd >= 0) {
    // Only `read` is sure to leave the rest of a pipe alone.
    const auto last_line = "# input follows " + random_hex(8);
    code += last_line + "\n";
    script = fmt::format(
        R"sh(eval "$(while IFS= read -r l && [ "$l" != '{}' ]; do printf '%s\n' "$l"; done)")sh", last_line);
  }
  std::unique_ptr<std::streambuf> buffer;
  if (job.input_fd < 0) {
    buffer = std::make_unique<PieceBuffer>(code, job.next_piece);
  } else {
    PieceBuffer head(code, job.next_piece);
    buffer = std::make_unique<LiveInput>(std::string(std::istreambuf_iterator(&head), {}), job.input_fd);
  }
  std::istream input(buffer.get());
  input.exceptions(std::ios::badbit);
  return guest.execute(script, job.who, {&input, output, stop});
}

}  // namespace

std::string work_folder_name(const std::string& attempt) {
  return ".vprov-" + attempt;
}

int run_job(Guest& guest, const GuestJob& job, const std::stop_token& stop) {
  std::stop_source hang_up;
  const std::stop_callback forward(stop, [&] { hang_up.request_stop(); });
  const auto is_complete = [&] { return job.is_complete && job.is_complete(); };
  bool has_begun = false;
  const auto receive = [&](Stream stream, std::string_view bytes) {
    if (stream == Stream::out && !bytes.empty() && !std::exchange(has_begun, true)) bytes.remove_prefix(1);
    job.output(stream, bytes);
    if (is_complete()) hang_up.request_stop();
  };

  const auto mark = fmt::format("{}-{}", mark_for(job.attempt), random_hex(4));
  const auto marks = shell_join({"set", "--", mark, mark_for(job.attempt)});
  int status = 0;
  try {
    status = send_job(guest, job, in_work_folder(job.attempt, job.site, marks + "\n" + job.code), receive,
                      hang_up.get_token());
  } catch (...) {
    if (is_complete()) return 0;
    // On the workstation, a job that begins late finds its pipes closed.
    const bool may_begin = !has_begun && job.site == Site::guest;
    const auto problems = problems_of([&] { end_job(guest, job.attempt, job.site, may_begin ? mark : ""); });
    if (stop.stop_requested() && !problems.empty()) {
      job.output(Stream::err, fmt::format("vprov: it may still be running: {}\n", problems.front().what));
    }
    throw;
  }
  if (is_complete()) return 0;
  if (has_begun && (job.is_complete || status != 0)) clear_job(guest, job);
  return status;
}

void clear_job(Guest& guest, const GuestJob& job) {
  problems_of([&] { end_job(guest, job.attempt, job.site, {}); });
}

void end_script(Guest& guest, const std::string& attempt, Latecomer latecomer) {
  end_job(guest, attempt, Site::guest, latecomer == Latecomer::barred ? mark_for(attempt) : "");
}

void end_host_script(const std::string& attempt) {
  HostGuest host("/");
  end_job(host, attempt, Site::workstation, {});
}

}  // namespace vprov
