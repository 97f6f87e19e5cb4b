encryptionsalt: v1:N0snRarKytM=:v1:kN8MdsnwD/KkqL0q:TvR/aNgitzE2kHKode3h15zIjurktw==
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
      masters:
        replicas: 3
      workers:
        replicas: 1
      timeout: 2m
      tools:
        mirror: http://127.0.0.1:8080
    virtualization: qemu
    overcommit: true
