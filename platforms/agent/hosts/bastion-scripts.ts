// The shell scripts that run on the bastion. No input is interpolated into them: each value arrives as a file in $work,
// and the shell function `value` reads it.

/** The command that SSH runs. Each input line is a name and a base64 value. It then runs the value named `script`. */
export const RECEIVER =
  'set -eu; work=$(mktemp -d); clean() { rm -rf "$work"; }; trap clean EXIT; ' +
  'while read -r name encoded; do printf %s "$encoded" | base64 -d >"$work/$name"; done; . "$work/script"';

const PRELUDE = String.raw`
umask 022
value() { cat "$work/$1"; }
fail() { echo "$1" >&2; exit 1; }
dhcp=$(value dhcpConfigFile) tftp=$(value tftpDirectory) http=$(value httpDirectory)
grub="$tftp/boot/grub2/grub.cfg"

# Hosts of this and other stacks edit the same two files at the same time.
lock() { exec 9<"$(dirname "$dhcp")"; flock 9; }

# Prints a file without the block that this step owns.
others() {
  [ ! -f "$1" ] || awk -v id="$(value id)" '
    $0 == "# BEGIN " id { own = 1 }
    !own { print }
    $0 == "# END " id { own = 0 }
    END { if (own) { print FILENAME " lacks the line # END " id ". Restore it." > "/dev/stderr"; exit 1 } }' "$1"
}

# Prints a file with that block holding a value, or without the block if the value is empty.
edited() {
  others "$1"
  if [ -s "$work/$2" ]; then echo "# BEGIN $(value id)"; value "$2"; echo "# END $(value id)"; fi
}

# Writes into the file that is there, which keeps its owner, its mode and its SELinux label.
write_dhcp() {
  edited "$dhcp" dhcpEntry >"$work/dhcpd.conf"
  if ! cmp -s "$work/dhcpd.conf" "$dhcp"; then
    # AppArmor and SELinux let dhcpd read only its own folder.
    draft="$dhcp.pulumi-hypershift"
    cp "$work/dhcpd.conf" "$draft"
    verdict=$(dhcpd -t -cf "$draft" 2>&1) || {
      rm "$draft"
      # The rest is its banner, and advice on reporting bugs.
      fail "dhcpd refuses the new $dhcp, so it is unchanged: $(echo "$verdict" | grep -A 1 ' line [0-9]' || echo "$verdict")"
    }
    rm "$draft"
    cat "$work/dhcpd.conf" >"$dhcp"
  fi
  # systemd refuses a sixth start within ten seconds, unless its count is reset.
  systemctl reset-failed dhcpd 2>/dev/null || true
  systemctl restart dhcpd 9<&-
}
`;

const script = (body: string): string => PRELUDE + body;

const PACKAGES = "dhcp-server tftp-server httpd grub2-tools-extra grub2-ppc64le-modules";

/** Prints what is missing, one thing per line. */
export const CHECK = script(String.raw`
need() { for tool in "$@"; do command -v "$tool" >/dev/null || echo "the program $tool"; done; }
need awk cmp curl flock systemctl
if [ -s "$work/setUp" ]; then
  need dnf
  # RHEL 10 has no ISC dhcpd. A bastion that is set up already need not reach its repositories.
  if command -v dnf >/dev/null && [ ! -e "$dhcp" ]; then
    for package in ${PACKAGES}; do
      dnf info --quiet "$package" >/dev/null 2>&1 || echo "the package $package"
    done
  fi
else
  need dhcpd
  for path in "$dhcp" "$tftp/boot/grub2/powerpc-ieee1275/core.elf" "$http"; do [ -e "$path" ] || echo "$path"; done
fi
`);

export const SET_UP = script(String.raw`
dnf install --assumeyes --quiet ${PACKAGES} >&2
mkdir -p "$tftp" "$http"
lock
[ -f "$tftp/boot/grub2/powerpc-ieee1275/core.elf" ] ||
  grub2-mknetdir --net-directory="$tftp" --subdir=boot/grub2 --directory=/usr/lib/grub/powerpc-ieee1275 >&2
# A declaration of the subnet that somebody else wrote is theirs, and stays the only one.
others "$dhcp" >"$work/others"
if awk -v network="$(value network)" '$1 == "subnet" && $2 == network { found = 1 } END { exit !found }' "$work/others"; then
  : >"$work/dhcpEntry"
fi
write_dhcp
systemctl enable --now dhcpd tftp.socket httpd 9<&-
if systemctl is-active --quiet firewalld; then
  firewall-cmd --quiet --add-service=dhcp --add-service=tftp --add-service=http
  firewall-cmd --quiet --permanent --add-service=dhcp --add-service=tftp --add-service=http
fi
`);

/**
 * The URLs reach curl in config files, since one holds a token. No file is replaced until all three are downloaded. The
 * image service answers 503 for minutes after it restarts, so curl retries for eight minutes.
 */
export const FETCH_IMAGE = script(String.raw`
images="$tftp/images/$(value folder)" web="$http/$(value folder)"
mkdir -p "$images" "$web"
if [ -s "$work/authority" ]; then set -- --cacert "$work/authority"; else set --; fi
for file in "$images/kernel" "$images/initrd" "$web/rootfs"; do
  curl --fail --silent --show-error --location --retry 1000 --retry-delay 5 --retry-max-time 480 "$@" \
    --config "$work/$(basename "$file")" --output "$file.part" || {
    # A create that fails is never deleted, and the initrd holds the pull secret.
    rm -f "$images"/*.part "$web"/*.part
    rmdir "$images" "$web" 2>/dev/null || true
    fail "Could not download the $(basename "$file"). The bastion must reach the management cluster's routes. An answer of 503 means that the image service is still starting."
  }
done
for file in "$images/kernel" "$images/initrd" "$web/rootfs"; do mv "$file.part" "$file"; done
`);

export const REMOVE_IMAGE = script(String.raw`
folder=$(value folder)
[ -n "$folder" ]
rm -rf "$tftp/images/$folder" "$http/$folder"
`);

/** Writes a host's DHCP and GRUB entries. Empty entries remove the host. */
export const WRITE_HOST = script(String.raw`
lock
others "$dhcp" >"$work/others"
if [ -s "$work/dhcpEntry" ] && sed 's/#.*//' "$work/others" | grep -qiF "$(value mac)"; then
  fail "$dhcp has another entry for $(value mac). Remove it if it is stale."
fi
edited "$grub" grubEntry >"$work/grub.cfg"
write_dhcp
cat "$work/grub.cfg" >"$grub"
`);
