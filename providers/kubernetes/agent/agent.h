#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "protocol.h"

// The program that makes a pod a machine. It is static, and must fit a ConfigMap, so it keeps to the C
// library. A failure ends it, with a message.
namespace vprov::agent {

// Process 1. `disk_id` names the machine's folder on the disk, which is filled from the image if `is_new`.
[[noreturn]] void init(const std::string& disk_id, bool is_new);
void await_first_exec();
// Removes the folder of `disk_id`.
void wipe(const std::string& disk_id);
// Waits for `init` to have moved into the machine's files, and follows it.
void enter_machine();
// The preStop hook.
void shut_down();

void serve();

// Fields: "hostname=NAME" and "folder=COPY:OWNER:GROUP:MODE:PATH"... Prints each folder's "UID:GID".
void set_up_machine(const Fields& fields);
// Fields: "tunnel=ADDRESS", and for each card "card=NAME VNI MAC [CIDR]", followed by its "peer=MAC
// TUNNEL"... and "route=ADDRESS"...
void set_up_network(const Fields& fields);

struct Account {
  uid_t uid = 0;
  gid_t gid = 0;
  std::string home = "/root";
};

std::optional<Account> find_account(const std::string& name);
std::optional<gid_t> find_group(const std::string& name);
// Replaces this process, as the fields of Kind::run say.
[[noreturn]] void become(const Fields& fields);

void check(long result, const std::string& action);
std::string read_all(int fd);
// Empty if it is missing.
std::string read_text(const std::string& path);
void write_text(const std::string& path, const std::string& text);
void send_all(int fd, std::string_view bytes);
bool exists(const std::string& path);
void make_folders(const std::string& path);
// Writes the file only if `text` differs from last time, so that the guest's own edits stay.
void update_file(const std::string& name_in_etc, const std::string& text);

}  // namespace vprov::agent
