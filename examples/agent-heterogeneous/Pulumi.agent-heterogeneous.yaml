# One cluster with Intel nodes, booted through their BMCs, and Power nodes, made in PowerVC.
# Its files and addresses are made up. Try it with `npm start -- agent-heterogeneous`; docs/agent.md says what to replace.
config:
  hypershift:platform: agent
  hypershift:pullSecretFile: pull-secret.json
  hypershift:sshKeyFile: id_ed25519.pub
  hypershift:management:
    operator:
      mce: { channel: stable-2.10 } # its operator supports releases up to 4.20
  hypershift:agent:
    databaseStorage: 10Gi
    filesystemStorage: 10Gi
    osImages:
      - mirrorVersion: 4.20.0
    powervc:
      cloud: sandbox
      cloudsFile: clouds.yaml
      network: workers
      image: rhcos-none
    bastion:
      command: sandbox-ssh # remove this line for a real bastion
      host: bastion.example.com
      address: 192.168.140.2
      setUp: { subnet: 192.168.140.0/24, gateway: 192.168.140.1, nameservers: [192.168.140.1] }
  hypershift:dns:
    provider: manual # with rfc2136, designate or azure, the run publishes the records itself
  hypershift:clusters:
    example:
      baseDomain: example.com
      release: 4.20.4
      apiServerAddress: api.example.example.com
      networking:
        machineNetwork: [192.168.0.0/16]
      ingress:
        address: 192.168.122.250
        nodeSelector: { kubernetes.io/arch: amd64 } # only the Intel nodes are on that address's network
      nodePools:
        intel:
          arch: x86_64
          hosts:
            intel-0:
              mac: "52:54:00:00:00:a0"
              bmc:
                address: redfish-virtualmedia://bmc-0.example.com/redfish/v1/Systems/1
                username: admin
                passwordFile: bmc-password.txt
            intel-1:
              mac: "52:54:00:00:00:a1"
              bmc:
                address: redfish-virtualmedia://bmc-1.example.com/redfish/v1/Systems/1
                username: admin
                passwordFile: bmc-password.txt
              nmState:
                config:
                  interfaces:
                    - name: eth0
                      type: ethernet
                      state: up
                      ipv4: { enabled: true, address: [{ ip: 192.168.122.161, prefix-length: 24 }] }
                  routes:
                    config: [{ destination: 0.0.0.0/0, next-hop-address: 192.168.122.1, next-hop-interface: eth0 }]
                  dns-resolver:
                    config: { server: [192.168.122.1] }
        power:
          arch: ppc64le
          hosts:
            power-0: { powervc: { flavor: m1.large } }
            power-1: { powervc: { flavor: m1.large } }
