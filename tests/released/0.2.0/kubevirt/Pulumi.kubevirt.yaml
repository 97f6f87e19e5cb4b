encryptionsalt: v1:N0snRarKytM=:v1:kN8MdsnwD/KkqL0q:TvR/aNgitzE2kHKode3h15zIjurktw==
config:
  hypershift:platform: kubevirt
  hypershift:pullSecretFile: pull-secret.json
  hypershift:sshKeyFile: id_ed25519.pub
  hypershift:management:
    operator:
      source: mce
      mce:
        channel: stable-2.10
  hypershift:clusters:
    web:
      release: 4.20.4
      nodePools:
        general:
          replicas: 3
          cores: 4
          memory: 16Gi
          rootVolume:
            size: 64Gi
        batch:
          autoScaling:
            min: 1
            max: 4
          cores: 8
          memory: 32Gi
          qosClass: Guaranteed
          vmPatch:
            - op: add
              path: /spec/template/spec/priorityClassName
              value: batch
