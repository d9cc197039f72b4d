#!/bin/sh
# Ends what follows once the input ends, or has been silent for a minute. sshd would let it run on, and may
# take hours to notice that a workstation is gone.
exec 8<&0
(
  while [ "$(timeout 60 head -c 1)" ]; do :; done
  kill 0
) <&8 >/dev/null 2>&1 &
exec </dev/null 8<&-
