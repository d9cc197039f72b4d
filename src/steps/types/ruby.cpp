// The worker's end of mrblib/vprov/runtime.rb. Ruby only ever asks for slow things, so steps share it freely.
#include <fmt/core.h>

#include <sstream>

#include "base/deadline.h"
#include "base/workers.h"
#include "machines/life_cycle.h"
#include "model/script_rules.h"
#include "script/download.h"
#include "script/shell_command.h"
#include "script/upload.h"
#include "sdk/ssh/ssh.h"
#include "steps/host_files/host_files.h"
#include "steps/script_step.h"
#include "steps/types/ruby_requests.h"
#include "steps/types/types.h"

namespace vprov {
namespace {

class RubyAttempt {
 public:
  explicit RubyAttempt(const Attempt& attempt) : attempt_(attempt), outputs_(attempt.context.outputs) {}
  RubyAttempt(const RubyAttempt&) = delete;
  RubyAttempt& operator=(const RubyAttempt&) = delete;
  ~RubyAttempt() {
    problems_of([&] { runtime("drop", Json::array({attempt_.context.attempt})); });
  }

  AttemptResult run() {
    const auto& context = attempt_.context;
    const auto& store = attempt_.cluster.store();
    const auto end = converse(
        {{"step", attempt_.step},
         {"machine", context.machine},
         {"stage", context.stage},
         {"job_machines", context.machines.empty() ? std::vector{context.machine} : context.machines},
         {"root", store.root().string()},
         {"dotfolder", store.dotfolder().path().string()},
         {"project_id", store.id()},
         {"program", fs::read_symlink("/proc/self/exe").string()}});
    AttemptResult result{std::move(outputs_),
                         {},
                         {},
                         end.value("spared", std::set<std::string>{}),
                         end.value("exit_status", 1)};
    if (const auto problem = end.find("problem"); problem != end.end()) {
      result.problems.push_back({problem->at("what"), problem->at("where"), problem->at("hint")});
    }
    return result;
  }

 private:
  Json runtime(const std::string& method, const Json& arguments) const {
    return attempt_.cluster.services().runtime(method, arguments);
  }

  // Serves Ruby's requests until it has nothing more to ask about `message`.
  Json converse(Json message) {
    while (true) {
      auto request = runtime("resume", Json::array({attempt_.context.attempt, std::move(message)}));
      attempt_.log.write(request.value("printed", ""));
      if (!request.contains("request")) return request;
      message = answer(request);
    }
  }

  // "limit" is what is left of a plugin's own Timeout.timeout.
  Json answer(const Json& request) {
    const auto limit =
        request.contains("limit") ? std::optional(Seconds(request.at("limit").get<double>())) : std::nullopt;
    const Deadline deadline(limit, attempt_.stop);
    const auto outer = std::exchange(stop_, deadline.token());
    Json reply;
    try {
      reply = {{"result", std::visit([this](const auto& typed) { return serve(typed); },
                                     ruby_request::parse(request))}};
    } catch (const Error& error) {
      reply = {{"error", error.what()}};
    } catch (const Cancelled&) {
      if (!deadline.has_passed()) throw;
      reply = {{"error", "timed out"}};
    }
    stop_ = outer;
    return reply;
  }

  Json serve(const ruby_request::RunCommand& request) {
    const auto& context = attempt_.context;
    GuestScript script{.attempt = context.attempt};
    script.who = request.root ? As::root : As::user;
    script.command = plain_command(request.command, variables_for(context));
    return run_in_guest(std::move(script));
  }

  Json serve(const ruby_request::RunScript& request) {
    auto step = Step::shell(request.options, attempt_.step.where);
    if (!is_script_url(step.as<Script>()->path.value_or("")))
      std::get<Script>(step.action).text = script_of(step);
    return run_in_guest(script_for(step, attempt_));
  }

  Json serve(const ruby_request::RunProgram& request) {
    std::istringstream input(request.input);
    return run_program({request.argv, request.env, request.folder}, {&input, relay(), stop_});
  }

  Json serve(const ruby_request::Upload& request) {
    EventTask task(attempt_.cluster.services().listener, attempt_.context.machine, stop_);
    upload(guest(), request.from, request.to, task, attempt_.context.attempt);
    return {};
  }

  Json serve(const ruby_request::Download& request) {
    EventTask task(attempt_.cluster.services().listener, attempt_.context.machine, stop_);
    download(guest(), request.from, request.to, task);
    return {};
  }

  Json serve(ruby_request::Pause request) {
    pause_for(Seconds(request.seconds), stop_);
    return {};
  }

  Json serve(ruby_request::Reconnect /*request*/) {
    guest().reconnect(stop_);
    return {};
  }

  Json serve(ruby_request::Boot /*request*/) {
    machines::boot(attempt_.cluster, attempt_.context.machine);
    return {};
  }

  Json serve(ruby_request::Reboot /*request*/) {
    machines::reboot(attempt_.cluster, running_machine(), stop_);
    return {};
  }

  Json serve(ruby_request::GetOutputs /*request*/) {
    auto outputs = Json::object();
    for (const auto& [name, content] : outputs_) append(outputs, name, content.str());
    return outputs;
  }

  Json serve(const ruby_request::WriteOutput& request) {
    outputs_[request.name] = request.content;
    return {};
  }

  Json serve(const ruby_request::GetState& request) {
    const auto power = attempt_.cluster.registry().observed(request.machine).power;
    if (power == Power::not_created) return "not_created";
    if (power != Power::stopped) return power == Power::running ? "running" : "paused";
    return request.provider.empty() ? "stopped"
                                    : attempt_.cluster.provider(request.provider).traits({}).stopped_word;
  }

  Json serve(ruby_request::ListRunning /*request*/) {
    auto list = Json::array();
    for (const auto& machine : attempt_.cluster.registry().running()) {
      Json entry{
          {"name", machine.spec.name}, {"provider", machine.spec.provider}, {"address", machine.address}};
      if (const auto access = attempt_.cluster.provider(machine.spec.provider).ssh_access(machine)) {
        const auto [host, port, user, keys, options] =
            ssh::login_info({machine, *access, attempt_.cluster.store().root()});
        entry["ssh"] = {{"host", host}, {"port", port}, {"user", user}, {"keys", keys}, {"options", options}};
        if (access->route) entry["ssh"]["proxy_command"] = access->route->proxy_command;
      }
      list.push_back(std::move(entry));
    }
    return list;
  }

  Json serve(const ruby_request::ReadScript& request) {
    return script_of(Step::shell({{"path", request.path}}, attempt_.step.where));
  }

  Json serve(ruby_request::PrivateFolder /*request*/) {
    return (folder_ ? *folder_ : folder_.emplace()).path().string();
  }

  std::string script_of(const Step& step) const {
    return HostFiles(attempt_.cluster.store().root()).script(step);
  }

  int run_in_guest(GuestScript script) {
    script.keeps_streams_apart = true;
    script.outputs = outputs_;
    script.spool_folder = attempt_.cluster.store().folder();
    auto result = run_script(guest(), script, relay(), stop_);
    outputs_ = std::move(result.outputs);
    return result.status;
  }

  OutputSink relay() {
    return [this](Stream stream, std::string_view bytes) {
      converse({{"stream", stream == Stream::out ? "stdout" : "stderr"}, {"bytes", bytes}});
    };
  }

  const std::string& running_machine() const {
    const auto& name = attempt_.context.machine;
    if (!attempt_.cluster.registry().is_running(name))
      throw Error(fmt::format("the machine '{}' is not running", name));
    return name;
  }

  Guest& guest() const { return attempt_.cluster.guest(running_machine()); }

  const Attempt& attempt_;
  std::stop_token stop_;  // Of the request that is being served.
  Files outputs_;
  std::optional<TemporaryFolder> folder_;
};

class RubyStep : public StepType {
 public:
  AttemptResult attempt(const Attempt& attempt) const override { return RubyAttempt(attempt).run(); }
};

}  // namespace

std::unique_ptr<StepType> ruby_type() {
  return std::make_unique<RubyStep>();
}

}  // namespace vprov
