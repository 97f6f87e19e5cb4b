import { SSH_KEY_FILE, type Starter } from "../../components/platform/starter";

export const libvirtStarter: Starter = {
  sdks: [],
  files: SSH_KEY_FILE,
  // The lab is the management cluster, so there is nothing to sign in to.
  signIn: [],
  keys: `\
  hypershift:sshKeyFile: id_ed25519.pub
  hypershift:libvirt:
    # The KVM host, which the run changes. Without \`ssh\`, it is the machine that runs Pulumi.
    ssh:
      host: kvm.example.com # CHANGE: the host's name
      user: admin # CHANGE: a user there who may use sudo without a password
    sudo: true
    installPackages: true
    # An OpenShift cluster in one VM. For more, set \`masters: { replicas: 3 }\` and \`workers: { replicas: 2 }\`.
    # With \`hypershift:clusters\` in this file, it becomes their management cluster, as the guide shows.
    lab:
      baseDomain: example.com # CHANGE: the domain of the lab's names
      release: 4.20.4
`,
};
