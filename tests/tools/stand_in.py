#!/usr/bin/python3
"""Stands in for Salt, Chef, their installers, curl and apt-get in a guest. It contacts nothing.

Each call adds a line of JSON to /calls. If /vagrant/replies/PROGRAM exists, its first line is the exit status
and the rest is printed; lines that start with "2>" go to standard error. The files replies/sync_all.* answer Salt's
sync_all, each once. Like a talkative tool, it also prints the keys and attributes that it was given.
"""
import json
import os
import sys
from pathlib import Path

SELF = Path("/usr/local/lib/stand_in.py")
ACCEPTED = Path("/etc/salt/pki/master/minions")
PROGRAM, ARGUMENTS = Path(sys.argv[0]).name, sys.argv[1:]


def values_of(flag):
    return [value for word, value in zip(ARGUMENTS, ARGUMENTS[1:]) if word == flag]


def install(*paths):
    for path in map(Path, paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.symlink_to(SELF)


def given_files():
    if PROGRAM == "bootstrap_salt.sh":
        found = [path for folder in values_of("-k") for path in Path(folder).iterdir()]
        for folder in values_of("-c")[-1:]:
            found += [path for name in ("minion", "minion.*", "master", "master.*", "grains")
                      for path in Path(folder).glob(name)]
        return found
    if PROGRAM == "chef-apply":
        return [Path(ARGUMENTS[0])]
    return [path for config in values_of("--config") for path in Path(config).parent.rglob("*")
            if path.is_file() and not path.name.startswith(".vprov-")]


def command_lines():
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            yield path.read_text(errors="replace")
        except OSError:
            pass


files = given_files()
call = {"program": PROGRAM, "arguments": ARGUMENTS, "user": os.getuid(), "variable": os.environ.get("GIVEN"),
        "input": sys.stdin.read().splitlines() if "--args-stdin" in ARGUMENTS else None,
        "files": {str(path): path.read_bytes().decode(errors="backslashreplace") for path in files},
        "public": [str(path) for path in files if path.stat().st_mode & 0o044],
        "processes": "\n".join(command_lines())}
with open("/calls", "a", encoding="utf-8") as calls:
    print(json.dumps(call), file=calls)

if PROGRAM == "curl":
    sys.exit(print('#!/bin/sh\nexec /usr/local/bin/installer "$@"'))
if PROGRAM == "installer" and "-P" in ARGUMENTS:
    install("/opt/chef/bin/chef-client", *(f"/usr/bin/{name}" for name in
                                           ("chef-client", "chef-solo", "chef-apply", "knife")))
elif PROGRAM in ("installer", "bootstrap_salt.sh"):
    install(*(f"/usr/bin/salt{end}" for end in ("", "-call", "-minion", "-master", "-syndic", "-run")))
    for path in files:  # The real script moves them.
        if str(path.parent) in values_of("-k"):
            ACCEPTED.mkdir(parents=True, exist_ok=True)
            (ACCEPTED / path.name).write_bytes(path.read_bytes())
        path.unlink()
if PROGRAM == "salt-call":
    Path("/etc/salt/pki/minion").mkdir(parents=True, exist_ok=True)
    for made in ("minion_id", "pki/minion/minion.pem"):
        Path("/etc/salt", made).touch()
if PROGRAM == "chef-client" and Path("/etc/chef").is_dir():
    Path("/etc/chef/client.pem").touch()
if "--local-mode" in ARGUMENTS:
    for nodes in Path(values_of("--config")[0]).parent.glob("*/nodes"):
        if not os.path.ismount(nodes):
            (nodes / f"{os.uname().nodename}.json").write_text('{"saved": true}\n')

print("Version 18.1.0", call["input"] or "")
print(*(text for path, text in call["files"].items() if path.endswith((".pem", "_key", ".json", ".rb"))))
reply = Path("/vagrant/replies", PROGRAM)
once = "saltutil.sync_all" in ARGUMENTS
if once:
    reply = min(reply.parent.glob("sync_all.*"), default=None)
if reply and reply.exists():
    status, text = reply.read_text().split("\n", 1)
    if once:
        reply.unlink()
    for line in text.splitlines():
        print(line.removeprefix("2>"), file=sys.stderr if line.startswith("2>") else sys.stdout)
    sys.exit(int(status))
