# A cluster whose nodes are VMs of the management cluster, with its routes under that cluster's `*.apps`.
# The files beside it are made up. Try it with `npm start -- kubevirt`; docs/kubevirt.md says what a real site needs.
config:
  hypershift:platform: kubevirt
  hypershift:pullSecretFile: pull-secret.json
  hypershift:sshKeyFile: id_ed25519.pub
  hypershift:management:
    operator:
      source: mce
      mce: { channel: stable-2.10 }
  hypershift:clusters:
    web:
      release: 4.20.4
      nodePools:
        general: { replicas: 3, cores: 4, memory: 16Gi, rootVolume: { size: 64Gi } }
        batch:
          autoScaling: { min: 1, max: 4 }
          cores: 8
          memory: 32Gi
          qosClass: Guaranteed
          vmPatch:
            - { op: add, path: /spec/template/spec/priorityClassName, value: batch }
