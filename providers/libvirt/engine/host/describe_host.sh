#!/bin/sh
# Prints what HostFacts::parse reads.
PATH=$PATH:/usr/sbin:/sbin
read -r boot </proc/sys/kernel/random/boot_id
printf '\nvprov boot %s\nvprov processor %s\n' "$boot" "$(uname -m)"
[ ! -e /dev/kvm ] || echo 'vprov kvm yes'
for program in dnsmasq flock ip virsh; do
  ! command -v $program >/dev/null || echo "vprov program $program"
done
for device in /sys/class/net/*; do
  read -r type 2>/dev/null <"$device/type" || continue
  traits=
  [ "$type" != 1 ] || traits=ethernet
  for trait in bridge wireless; do [ ! -e "$device/$trait" ] || traits="$traits $trait"; done
  echo "vprov device ${device##*/} $traits"
done
ip -4 route show default | sed -n 's/.* dev \([^ ]*\).*/vprov default \1/p'
ip -o address show | while read -r _ device _ address _; do
  case $address in fe80:*) ;; *) echo "vprov address $device $address" ;; esac
done
