encryptionsalt: v1:N0snRarKytM=:v1:kN8MdsnwD/KkqL0q:TvR/aNgitzE2kHKode3h15zIjurktw==
config:
  hypershift:platform: azure
  hypershift:pullSecretFile: pull-secret.json
  hypershift:sshKeyFile: id_ed25519.pub
  hypershift:management:
    operator:
      image: registry.example/hypershift/hypershift-operator:v0.1.81
  hypershift:azure:
    subscriptionID: 5a4db0c5-0000-4000-8000-00000000000a
    tenantID: 5a4db0c5-0000-4000-8000-00000000000b
    location: eastus
    dnsZoneResourceGroup: dns
    tags:
      team: platform
    externalDns:
      domain: hcp.example.com
      parentZone: example.com
  hypershift:clusters:
    shop:
      baseDomain: example.com
      release: 4.21.0
      nodePools:
        general:
          replicas: 2
          availabilityZone: 1
        arm:
          replicas: 1
          availabilityZone: 2
          arch: arm64
