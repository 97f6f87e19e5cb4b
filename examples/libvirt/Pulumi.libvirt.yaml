# An OpenShift lab on the machine that runs Pulumi: three masters and a worker, NFS storage, users, and haproxy in front.
# It changes that machine, so the sandbox does not run it. The files beside it are made up; see docs/libvirt.md.
config:
  hypershift:platform: libvirt
  hypershift:pullSecretFile: pull-secret.json
  hypershift:sshKeyFile: id_ed25519.pub
  hypershift:libvirt:
    name: ocp
    sudo: true
    lab:
      baseDomain: example.com
      release: 4.20.4
      masters: { replicas: 3 }
      workers: { replicas: 1 }
