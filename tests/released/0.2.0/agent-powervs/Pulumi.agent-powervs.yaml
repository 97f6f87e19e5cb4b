encryptionsalt: v1:N0snRarKytM=:v1:kN8MdsnwD/KkqL0q:TvR/aNgitzE2kHKode3h15zIjurktw==
config:
  hypershift:platform: agent
  hypershift:pullSecretFile: pull-secret.json
  hypershift:sshKeyFile: id_ed25519.pub
  hypershift:management:
    operator:
      source: mce
      mce:
        channel: stable-2.10
        availabilityConfig: High
        components:
          managedserviceaccount: false
          console-mce: true
  hypershift:agent:
    databaseStorage: 10Gi
    filesystemStorage: 10Gi
    osImages:
      - mirrorVersion: 4.20.0
    powervs:
      workspace: "crn:v1:bluemix:public:power-iaas:dal10:a/5a4db0c5:5a4db0c5-0000-400\
        0-8000-000000000001::"
      subnet: workers
      image: rhcos-none
    bastion:
      command: sandbox-ssh
      host: bastion.example.com
      address: 192.168.140.2
      setUp:
        subnet: 192.168.140.0/24
        gateway: 192.168.140.2
        nameservers:
          - 192.168.140.2
        mtu: 1450
  hypershift:dns:
    provider: manual
  hypershift:clusters:
    agent-test:
      baseDomain: example.com
      release: 4.20.4
      infrastructureAvailabilityPolicy: HighlyAvailable
      services:
        APIServer:
          type: LoadBalancer
      nodePools:
        power:
          arch: ppc64le
          hosts:
            worker-0:
              boot: powervs
            worker-1:
              boot: powervs
              powervs:
                memoryGiB: 32
                processors: 1
