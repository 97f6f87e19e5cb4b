encryptionsalt: v1:N0snRarKytM=:v1:kN8MdsnwD/KkqL0q:TvR/aNgitzE2kHKode3h15zIjurktw==
config:
  hypershift:platform: agent
  hypershift:pullSecretFile: pull-secret.json
  hypershift:sshKeyFile: id_ed25519.pub
  hypershift:management:
    operator:
      mce:
        channel: stable-2.10
  hypershift:agent:
    osImages:
      - mirrorVersion: 4.20.0
  hypershift:dns:
    provider: manual
  hypershift:clusters:
    pay:
      baseDomain: example.com
      release: 4.20.4
      channel: stable-4.20
      apiServerAddress: api.pay.example.com
      networking:
        machineNetwork:
          - 192.168.122.0/24
      audit:
        profile: WriteRequestBodies
      ingress:
        address: 192.168.122.250
      identityProviders:
        company:
          openID:
            issuer: https://sso.example.com/realms/main
            clientID: pay
            clientSecretFile: client-secret.txt
            claims:
              preferredUsername:
                - preferred_username
              groups:
                - groups
      access:
        clusterAdmins:
          groups:
            - platform
      operators:
        lvms-operator:
          channel: stable-4.20
          namespace: openshift-lvm-storage
        openshift-gitops-operator:
          channel: latest
          namespace: openshift-gitops-operator
      manifests:
        - bootstrap/
      nodePoolDefaults:
        ntpServers:
          - ntp.example.com
        kernelArguments:
          - nosmt
        kubelet:
          maxPods: 500
      nodePools:
        general:
          hosts:
            pay-0:
              mac: 52:54:00:00:00:a0
              bmc:
                address: redfish-virtualmedia://bmc-0.example.com/redfish/v1/Systems/1
                username: admin
                passwordFile: bmc-password.txt
            pay-1:
              mac: 52:54:00:00:00:a1
              bmc:
                address: redfish-virtualmedia://bmc-1.example.com/redfish/v1/Systems/1
                username: admin
                passwordFile: bmc-password.txt
