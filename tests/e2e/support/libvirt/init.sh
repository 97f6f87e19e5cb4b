#!/bin/sh
# The first process of a KVM host that has its own network, mounts and processes. No link leads out of it.
set -eu
[ $$ = 1 ] || { echo "This runs only as the first process of a new namespace." >&2; exit 1; }
scratch=$1

mount -t sysfs sysfs /sys
cp -a /etc "$scratch/etc"
# The real machine's own VMs and services must not start in here, and a link would lead out of the copy.
for own in libvirt systemd/system exports.d exports hosts machine-id resolv.conf; do rm -rf "$scratch/etc/$own"; done
mount --bind "$scratch/etc" /etc
for folder in /run /var/lib /var/log /var/cache; do mount -t tmpfs -o mode=755 tmpfs $folder; done
mount --bind -o ro /usr /usr
mount --bind "$scratch/sbin" /usr/local/sbin
mkdir -p /var/log/libvirt/qemu /var/lib/libvirt/dnsmasq /run/sshd /run/units /var/lib/libvirt/images /etc/libvirt /etc/sudoers.d \
  /etc/NetworkManager /etc/systemd/system/multi-user.target.wants

echo "nameserver 127.0.0.1" >/etc/resolv.conf
printf '127.0.0.1 localhost %s' "$(uname -n)" >/etc/hosts
echo 0123456789abcdef0123456789abcdef >/etc/machine-id
echo "/srv/foreign 192.0.2.0/24(ro)" >/etc/exports
id libvirt-qemu >/dev/null 2>&1 || useradd -r -U -M libvirt-qemu
useradd -M -p '*' -d / -s /bin/sh labuser
echo "labuser ALL=(ALL) NOPASSWD: ALL" >/etc/sudoers.d/labuser
printf 'user="root"\ngroup="root"\ncgroup_controllers=[]\nsecurity_driver="none"\n' >/etc/libvirt/qemu.conf

# `outside` is another machine, and `nodes` stands for the cluster that would run on the VMs.
ip link set lo up
for name in outside nodes; do ip netns add $name; ip -n $name link set lo up; done
ip link add eth0 type veth peer name eth0 netns outside
ip address add 198.51.100.1/24 dev eth0
ip -n outside address add 198.51.100.2/24 dev eth0
ip link set eth0 up
ip -n outside link set eth0 up
ip route add default via 198.51.100.2
ip link add nodes type veth peer name eth0 netns nodes
for place in 5 6 11 12 13 51; do ip -n nodes address add 192.168.126.$place/24 dev eth0; done
ip -n nodes link set eth0 address 02:00:00:00:00:01 up
ip -n nodes route add default via 192.168.126.1

serve host &
ip netns exec nodes serve nodes &
/usr/sbin/sshd -f /dev/null -h "$scratch/host-key" -o ListenAddress=127.0.0.1:2222 -o UsePAM=no -o StrictModes=no \
  -o AuthorizedKeysFile=/etc/authorized_keys -o PasswordAuthentication=no
install -m 644 "$scratch/user-key.pub" /etc/authorized_keys
virtlogd -d
libvirtd -d
virsh uri
until nc -z 127.0.0.1 8080 && ip netns exec nodes nc -z 127.0.0.1 443; do sleep 0.2; done
touch "$scratch/ready"
while :; do sleep 3600 & wait; done
