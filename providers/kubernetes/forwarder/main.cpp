// kubernetes-forward CONTEXT NAMESPACE POD [HOST_ADDRESS HOST_PORT GUEST_PORT GUEST_ADDRESSES]...
//
// Carries each connection to a host port through the pod's agent. Kubernetes' own port-forward reaches only
// loopback, and so no server that is bound to the machine's address. sdk/ssh/forward.sh runs it.
#include <mutex>

#include "api/agent_session.h"
#include "base/streams/live_input.h"
#include "sdk/net/port_server.h"

namespace vprov::kubernetes {
namespace {

// Keeps a credential plugin's answer from one connection to the next, but follows a new login.
class CurrentApi {
 public:
  CurrentApi(std::string context, std::string name_space)
      : context_(std::move(context)), name_space_(std::move(name_space)) {}

  std::shared_ptr<Api> get() {
    auto context = load_context(kubeconfig_files(), context_);
    context.name_space = name_space_;
    const std::scoped_lock lock(mutex_);
    if (!api_ || api_->context().user != context.user || api_->context().cluster != context.cluster) {
      api_ = std::make_shared<Api>(context);
    }
    return api_;
  }

 private:
  std::string context_;
  std::string name_space_;
  std::mutex mutex_;
  std::shared_ptr<Api> api_;
};

void carry(Api& api, const std::string& pod, const agent::Fields& target, const Fd& client) {
  const LiveInput input({}, client.get());
  AgentSession(api, pod, {})
      .run({.kind = agent::Kind::connect,
            .fields = target,
            .read = [&] { return input.read_some(); },
            .input_fd = client.get(),
            .output = [&](Stream /*stream*/, std::string_view bytes) { write_all(client, bytes); }});
}

void forward(const std::vector<std::string>& words) {
  static CurrentApi api(words.at(0), words.at(1));
  serve_forwarded_ports(std::span(words).subspan(3), [&](const agent::Fields& target, const Fd& client) {
    carry(*api.get(), words.at(2), target, client);
  });
}

}  // namespace
}  // namespace vprov::kubernetes

int main(int count, char** words) {
  vprov::report_failure([&] { vprov::kubernetes::forward({words + 1, words + count}); });
  return 1;
}
