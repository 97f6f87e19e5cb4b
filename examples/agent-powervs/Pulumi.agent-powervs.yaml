# From a bare management cluster to Power workers on IBM Cloud PowerVS, with no manual step but DNS.
# Its files and ids are made up. Try it with `npm start -- agent-powervs`; docs/agent.md says what to replace.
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
        components: { managedserviceaccount: false, console-mce: true }
  hypershift:agent:
    databaseStorage: 10Gi
    filesystemStorage: 10Gi
    osImages:
      - mirrorVersion: 4.20.0
    powervs: # signs in with IBMCLOUD_API_KEY
      workspace: "crn:v1:bluemix:public:power-iaas:dal10:a/5a4db0c5:5a4db0c5-0000-4000-8000-000000000001::"
      subnet: workers
      image: rhcos-none
    bastion:
      command: sandbox-ssh # remove this line for a real bastion
      host: bastion.example.com
      address: 192.168.140.2
      setUp: { subnet: 192.168.140.0/24, gateway: 192.168.140.2, nameservers: [192.168.140.2], mtu: 1450 }
  hypershift:dns:
    provider: manual # with rfc2136, designate or azure, the run publishes the records itself
  hypershift:clusters:
    agent-test:
      baseDomain: example.com
      release: 4.20.4
      infrastructureAvailabilityPolicy: HighlyAvailable # a router on both nodes, since `*.apps` points at both
      # ingress: { address: 192.168.140.250 } # if you have reserved it on a private subnet with ARP broadcast
      services:
        APIServer: { type: LoadBalancer }
      nodePools:
        power:
          arch: ppc64le
          hosts:
            worker-0: { boot: powervs }
            worker-1: { boot: powervs, powervs: { memoryGiB: 32, processors: 1 } }
