#!/bin/sh
# A stand-in for systemd: it runs a unit's ExecStart, and `boot` does so for every enabled one.
set -eu
wants=/etc/systemd/system/multi-user.target.wants
start() {
  file=/etc/systemd/system/$1.service
  cmp -s "$file" "/run/units/$1.service" || { echo "Unit $1 is not loaded. Run daemon-reload." >&2; exit 5; }
  command=$(sed -n 's/^ExecStart=//p' "$file")
  if grep -q '^Type=oneshot' "$file"; then
    sh -ec "$command"
  else
    # As under systemd, it is no part of the caller's process group, which Pulumi ends.
    setsid $command >/dev/null 2>&1 </dev/null &
    echo $! >"/run/$1.pid"
  fi
}
stop() {
  sh -c "$(sed -n 's/^ExecStop=-*//p' "/run/units/$1.service")"
  [ -e "/run/$1.pid" ] || return 0
  pid=$(cat "/run/$1.pid")
  kill "$pid"
  while kill -0 "$pid" 2>/dev/null; do sleep 0.1; done
  rm -f "/run/$1.pid"
}
enabled() { for link in $wants/pulumi-*.service; do [ ! -e "$link" ] || basename "$link" .service; done; }
case "$*" in
  daemon-reload) rm -f /run/units/*; find /etc/systemd/system -maxdepth 1 -type f -name '*.service' -exec cp {} /run/units \; ;;
  "enable --now nfs-server") ;;
  "enable --now "*) ln -sf "/etc/systemd/system/$3.service" $wants; start "$3" ;;
  "disable --now "*) rm -f "$wants/$3.service"; stop "$3" ;;
  halt) for unit in $(enabled); do stop "$unit"; done ;;
  boot) for unit in $(enabled); do start "$unit"; done ;;
  *) echo "The stand-in has no \`systemctl $*\`." >&2; exit 1 ;;
esac
