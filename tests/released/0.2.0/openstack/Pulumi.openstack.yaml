encryptionsalt: v1:N0snRarKytM=:v1:kN8MdsnwD/KkqL0q:TvR/aNgitzE2kHKode3h15zIjurktw==
config:
  hypershift:platform: openstack
  hypershift:pullSecretFile: pull-secret.json
  hypershift:sshKeyFile: id_ed25519.pub
  hypershift:management:
    operator:
      image: registry.example/hypershift/hypershift-operator:v0.1.81
  hypershift:openstack:
    cloud: sandbox
    cloudsFile: clouds.yaml
    externalNetwork: public
    image:
      file: rhcos.qcow2
      sha256: c3da1ba358d6c4b0b65730d6e63601c756349fb4e5c62e23163b9b3dc5fabe40
  hypershift:dns:
    provider: designate
    zone: example.com
  hypershift:clusters:
    example:
      baseDomain: example.com
      release: 4.20.4
      nodePools:
        default:
          name: example
          replicas: 2
          flavor: m1.large
        extra-cpu:
          replicas: 2
          flavor: m1.xlarge
