/** What `init` writes and asks for on one platform. */
export interface Starter {
  /** The platform's commented keys in a new stack file, indented to stand under `config:`. */
  readonly keys: string;
  /** The optional SDKs that these keys need. */
  readonly sdks: readonly string[];
  /** The files that the user must put beside the stack file, besides the pull secret, each with what it holds. */
  readonly files: Readonly<Record<string, string>>;
  /** The commands with which the user signs in, before Pulumi runs. */
  readonly signIn: readonly string[];
}

// The parts below are the same on several platforms.

export const KUBECONFIG_FILE = { "management.kubeconfig": "a kubeconfig for the management cluster, as cluster-admin" };

export const USE_KUBECONFIG = 'export KUBECONFIG="$PWD/management.kubeconfig"';

export const SSH_KEY_FILE = { "id_ed25519.pub": "the public SSH key that may log in to the nodes" };

export const MANAGEMENT_KEYS = `\
  hypershift:management:
    # With this key, a kubeconfig for any other cluster is refused.
    # server: https://api.management.example.com:6443`;

export const OPERATOR_FROM_CLI = `\
    # One stack installs the HyperShift operator on a management cluster. Any other has only \`source: existing\` here.
    operator:
      image: quay.io/hypershift/hypershift-operator:v0.1.81
      # The run needs the \`hypershift\` program of the same version. Without one on PATH, use the image's:
      # command: podman run --rm quay.io/hypershift/hypershift-operator:v0.1.81`;

export const OPERATOR_FROM_MCE = `\
    # The run installs the multicluster engine, which brings the HyperShift operator.
    operator:
      mce:
        channel: stable-2.10 # supports releases up to 4.20`;
