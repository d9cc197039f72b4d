#include "http/client.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>

#include "base/stop.h"
#include "http/upgrade.h"

namespace vprov::http {
namespace {

// A reply on its way in. No exception may pass through libcurl.
struct Download {
  CURL* easy;
  const Request& request;
  Reply reply;
  std::exception_ptr failure;

  static std::size_t take(char* bytes, std::size_t /*one*/, std::size_t size, Download* self) {
    auto& [easy, request, reply, failure] = *self;
    try {
      curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &reply.status);
      if (request.sink && reply.status / 100 == 2) {
        request.sink({bytes, size});
      } else if (reply.body.append(bytes, size).size() > 256 << 20) {
        throw Error("the server has answered with over 256 MiB");
      }
      return size;
    } catch (...) {
      failure = std::current_exception();
      return 0;
    }
  }
};

std::size_t read_upload(char* bytes, std::size_t /*one*/, std::size_t size, const Fd* file) {
  const auto count = ::read(file->get(), bytes, size);
  return count < 0 ? CURL_READFUNC_ABORT : count;
}

}  // namespace

struct Client::State {
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi{curl_multi_init(), curl_multi_cleanup};
  std::array<char, CURL_ERROR_SIZE> error{};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy{curl_easy_init(), curl_easy_cleanup};
  curl_socket_t fd = CURL_SOCKET_BAD;
  std::string early;  // Arrived with the head of the upgrade.
  std::string buffer;

  // This closes a connection that has been upgraded, or whose reply is not over.
  void detach() const { curl_multi_remove_handle(multi.get(), easy.get()); }
};

Client::Client() {
  [[maybe_unused]] static const auto once = curl_global_init(CURL_GLOBAL_DEFAULT);
  state_ = std::make_unique<State>();
  if (!state_->multi || !state_->easy) throw Error("cannot start libcurl");
}

Client::Client(Client&& other) noexcept = default;

Client::~Client() {
  if (state_) state_->detach();
}

CURL* Client::handle() const {
  return state_->easy.get();
}

void Client::reset() {
  curl_easy_reset(handle());
}

// The multi interface, because only its wait can be cut short.
void Client::perform(const Request& request) {
  auto* multi = state_->multi.get();
  auto& error = state_->error;
  error[0] = '\0';
  curl_easy_setopt(handle(), CURLOPT_URL, (request.origin + request.path).c_str());
  curl_easy_setopt(handle(), CURLOPT_ERRORBUFFER, error.data());
  curl_easy_setopt(handle(), CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle(), CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1);
  const std::stop_callback wake(request.stop, [multi] { curl_multi_wakeup(multi); });
  curl_multi_add_handle(multi, handle());
  int running = 1;
  while (curl_multi_perform(multi, &running) == CURLM_OK && running > 0 && !request.stop.stop_requested()) {
    curl_multi_poll(multi, nullptr, 0, 1000, nullptr);
  }
  int queued = 0;
  const auto* finished = curl_multi_info_read(multi, &queued);
  const auto code = finished != nullptr ? finished->data.result : CURLE_ABORTED_BY_CALLBACK;
  if (code == CURLE_OK) return;
  state_->detach();
  if (request.stop.stop_requested()) throw Cancelled();
  throw Failure(code, error[0] != '\0' ? error.data() : curl_easy_strerror(code));
}

Reply Client::send(const Request& request) {
  auto* easy = handle();
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(nullptr, curl_slist_free_all);
  for (const auto& line : request.headers) headers.reset(curl_slist_append(headers.release(), line.c_str()));
  curl_easy_setopt(easy, CURLOPT_HTTPGET, 1L);
  if (request.method == "HEAD") curl_easy_setopt(easy, CURLOPT_NOBODY, 1L);
  if (request.body) curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request.body->c_str());
  const auto file = request.upload.empty() ? Fd() : open_file(request.upload, O_RDONLY);
  if (file) {
    curl_easy_setopt(easy, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(easy, CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(fs::file_size(request.upload)));
    curl_easy_setopt(easy, CURLOPT_READFUNCTION, read_upload);
    curl_easy_setopt(easy, CURLOPT_READDATA, &file);
  }
  Download download{easy, request};
  curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, Download::take);
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, &download);
  try {
    perform(request);
  } catch (const Failure&) {
    if (download.failure) std::rethrow_exception(download.failure);
    throw;
  }
  state_->detach();
  curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &download.reply.status);
  for (curl_header* header = nullptr;
       (header = curl_easy_nextheader(easy, CURLH_HEADER, -1, header)) != nullptr;) {
    download.reply.add_header(header->name, header->value);
  }
  return std::move(download.reply);
}

Reply Client::upgrade(const Request& request, int patience) {
  curl_easy_setopt(handle(), CURLOPT_CONNECT_ONLY, 1L);
  perform(request);
  curl_easy_getinfo(handle(), CURLINFO_ACTIVESOCKET, &state_->fd);
  const StopSignal stopped(request.stop);
  const auto head = request_bytes(request);
  UpgradeReader reader;
  for (std::string_view unsent = head;;) {
    if (!unsent.empty()) unsent.remove_prefix(write(unsent).value_or(unsent.size()));
    const auto bytes = read();
    if (auto reply = bytes ? reader.feed(*bytes) : reader.finish()) {
      if (is_upgrade(*reply)) state_->early = std::exchange(reply->body, {});
      return std::move(*reply);
    }
    if (!bytes) throw Failure(CURLE_GOT_NOTHING, "it hung up");
    if (!bytes->empty()) continue;
    const short events = unsent.empty() ? POLLIN : POLLIN | POLLOUT;
    std::array<pollfd, 2> fds{{{fd(), events, 0}, {stopped.fd(), POLLIN, 0}}};
    if (::poll(fds.data(), fds.size(), patience) == 0) {
      throw Failure(CURLE_OPERATION_TIMEDOUT, "it does not answer");
    }
    if (request.stop.stop_requested()) throw Cancelled();
  }
}

int Client::fd() const {
  return state_->fd;
}

std::optional<std::size_t> Client::write(std::string_view bytes) {
  std::size_t count = 0;
  const auto code = curl_easy_send(handle(), bytes.data(), bytes.size(), &count);
  if (code != CURLE_OK && code != CURLE_AGAIN) return std::nullopt;
  return count;
}

std::optional<std::string_view> Client::read() {
  auto& buffer = state_->buffer;
  if (!state_->early.empty()) return buffer = std::exchange(state_->early, {});
  buffer.resize(65536);
  std::size_t count = 0;
  const auto code = curl_easy_recv(handle(), buffer.data(), buffer.size(), &count);
  if (code != CURLE_AGAIN && count == 0) return std::nullopt;
  return std::string_view(buffer.data(), count);
}

}  // namespace vprov::http
