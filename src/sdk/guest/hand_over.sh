#!/bin/sh
# shellcheck disable=SC2154 # vprov sets $insecure_keys and $seeded.
set -eu
umask 022

insecure_lines=$(printf '%s\n' "$insecure_keys" |
  while read -r key; do
    case $key in AAAAB3*) type=rsa ;; *) type=ed25519 ;; esac
    echo "ssh-$type $key vagrant insecure public key"
  done)

# The keys that vprov makes have its name as their comment.
[ ! -f /etc/passwd ] || while IFS=: read -r _ _ _ _ _ home _; do
  file=$home/.ssh/authorized_keys
  grep -qs ' vprov$' "$file" || continue
  others=$(grep -v ' vprov$' "$file" || true)
  printf '%s\n' ${others:+"$others"} "$insecure_lines" >"$file"
done </etc/passwd

if grep -qsx '# vprov: begin' /etc/hosts; then
  others=$(sed '/^# vprov: begin$/,/^# vprov: end$/d' /etc/hosts)
  name=$(uname -n)
  # sudo waits for a machine's own name to resolve.
  printf '%s\n' "$others" | grep -qwF -e "$name" || others=$(printf '%s\n127.0.1.1 %s' "$others" "$name")
  printf '%s\n' "$others" >/etc/hosts
fi
rm -rf /etc/hosts.vprov /.vprov /var/lib/vprov/folders /etc/systemd/network/05-vprov-*.link /tmp/vagrant-shell

# With no seed, cloud-init would stay off, and leave the network bound to this machine's card.
if $seeded && [ -d /etc/cloud/cloud.cfg.d ]; then
  echo 'policy: enabled' >/etc/cloud/ds-identify.cfg
  printf '%s\n' 'datasource_list: [ NoCloud, None ]' 'users: []' >/etc/cloud/cloud.cfg.d/99-vprov-box.cfg
  rm -rf /var/lib/cloud/instance /var/lib/cloud/instances /var/lib/cloud/data /var/lib/cloud/sem \
    /etc/netplan/50-cloud-init.yaml /var/log/cloud-init*.log
fi
