# shellcheck shell=bash disable=SC2154,SC2034
# `scripts/lab --remote`: the engines stay where they are, behind an sshd, and the command gets network and mount
# namespaces of its own. `engines` sources this.

far_address=192.0.2.2

# Two people who may use the engines. Their ids are not the workstation user's.
add_far_users() {
  local user id=1002
  for user in builder colleague; do
    echo "$user:*:$id:$id::/run/home/$user:/bin/bash" >>/etc/passwd
    echo "$user:x:$id:" >>/etc/group
    install -d -m 700 -o $id -g $id "/run/home/$user"
    id=$((id + 1))
  done
  grep -q ^sshd: /etc/passwd || echo "sshd:*:1004:65534::/run/sshd:/usr/sbin/nologin" >>/etc/passwd
  local groups
  groups=$(sed -E 's/^(docker|libvirt):.*/&,builder,colleague/' /etc/group)
  echo "$groups" >/etc/group
}

# sshd comes from the lab's apt repository, since installing it would start one on the host.
start_sshd() {
  local package key
  mkdir /run/far /run/sshd
  for package in openssh-server libwrap0 libnsl2; do
    dpkg-deb --extract "$(find "$LAB_DIR"/apt-* -name "${package}_*.deb" -print -quit)" /run/far
  done
  for key in host_key other_host_key user_key; do ssh-keygen -q -t ed25519 -N '' -f /run/far/$key; done
  printf '%s\n' 'AuthorizedKeysFile /run/far/user_key.pub' 'StrictModes no' 'PidFile none' \
    'PasswordAuthentication no' 'KbdInteractiveAuthentication no' >/run/far/sshd_config
  install /dev/stdin /run/far/sshd <<SH
#!/bin/sh
LD_LIBRARY_PATH=$(echo /run/far/usr/lib/*-gnu*) exec /run/far/usr/sbin/sshd -f /run/far/sshd_config -E '$slot/sshd.log' "\$@"
SH
  : >"$slot/sshd.log"
  /run/far/sshd -p 22 -h /run/far/host_key
  /run/far/sshd -p 23 -h /run/far/host_key
}

# ssh finds ~ in passwd, whatever HOME is, so the settings for all users are the system's.
write_ssh_settings() {
  local folder=$scratch/workstation user
  mkdir -p "$folder/ssh_config.d"
  for user in root "$LAB_USER"; do install -D -m 600 -o "$user" /run/far/user_key "$folder/keys/$user"; done
  echo "far $(</run/far/host_key.pub)" >"$folder/keys/known_hosts"
  cat >"$folder/ssh_config.d/far.conf" <<CONF
Host far-root
  User root
  Port 23
Host far far-root $far_address
  HostName $far_address
  HostKeyAlias far
  IdentityFile /run/keys/%u
  GlobalKnownHostsFile /run/keys/known_hosts
  UserKnownHostsFile /dev/null
  KexAlgorithms curve25519-sha256
CONF
}

on_workstation() { nsenter --target "$workstation" --net --mount --wdns="$PWD" "$@"; }

# Each side hides the other's folders behind empty ones.
make_workstation() {
  setsid unshare --net --mount sleep infinity </dev/null &>/dev/null &
  workstation=$!
  await dockerd grep -qx sleep "/proc/$workstation/comm"
  ip link add far type veth peer name near netns "$workstation"
  ip address add $far_address/30 dev far
  ip link set far up
  on_workstation bash -es "$scratch" "$user_home" "$slot" <<'SH'
ip link set lo up
ip address add 192.0.2.1/30 dev near
ip link set near up
mount -t tmpfs -o mode=755 tmpfs /run
mkdir -m 1777 /run/lock
mount --bind --mkdir "$1$2" "$2"
mount --bind --mkdir "$1/workstation/keys" /run/keys
mount --bind "$1/workstation/ssh_config.d" /etc/ssh/ssh_config.d
for folder in "$3/docker" /var/lib/libvirt; do [[ ! -d $folder ]] || mount -t tmpfs tmpfs "$folder"; done
SH
  local folder
  for folder in "$HOME" "$XDG_STATE_HOME" "$XDG_DATA_HOME" "$VAGRANT_HOME" "$user_home" "${VPROV:+${VPROV%/*}}" "$ROOT"; do
    [[ ! -d $folder || $slot/ == "$folder"/* ]] || mount -t tmpfs -o mode=755 tmpfs "$folder"
  done
  [[ $slot == /tmp/* ]] || mount -t tmpfs tmpfs /tmp
}

start_remote() {
  mkdir -p "$XDG_STATE_HOME" "$XDG_DATA_HOME"
  add_far_users
  start_sshd
  write_ssh_settings
  make_workstation
  local socket=${DOCKER_HOST:-}
  remote=(on_workstation env "LAB_FAR=$ROOT/scripts/lib/remote" "DOCKER_HOST=ssh://builder@far${socket#unix://}"
    LIBVIRT_DEFAULT_URI=qemu+ssh://builder@far/system)
}
