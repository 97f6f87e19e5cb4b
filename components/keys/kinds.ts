import type { HostedClusterSpec } from "../hypershift/hosted-cluster-api";
import type { Path } from "../input/paths";

/** The entries of a key's Secret, in base64 as the API has them. */
export type Entries = Readonly<Record<string, string>>;

/** One kind of generated key (etcd, SSH or signing), and how HyperShift uses it. */
export interface KeyKind {
  /** What messages call it. */
  readonly label: string;
  /** The suffix of its Secret's Pulumi resource name. */
  readonly suffix: string;
  /** The field of the HostedCluster's spec that names its Secret. */
  readonly field: Path<HostedClusterSpec>;
  readonly entries: readonly string[];
  /** What a new key would do to a running cluster. */
  readonly harm: string;
  /**
   * Where the operator copies the entry `of` to, in the control plane's namespace. The copy's Secret has the same name
   * as the original, unless `secret` is set.
   */
  readonly copy: { readonly of: string; readonly secret?: string; readonly entry: string };
}

export const ETCD_KEY: KeyKind = {
  label: "etcd key",
  suffix: "etcd-encryption-key",
  field: "secretEncryption.aescbc.activeKey.name",
  entries: ["key"],
  harm: "etcd's data is unreadable with any other",
  copy: { of: "key", entry: "key" },
};

export const SSH_KEY: KeyKind = {
  label: "SSH key",
  suffix: "ssh-key",
  field: "sshKey.name",
  entries: ["id_rsa.pub", "id_rsa"],
  harm: "a new one would roll every node",
  copy: { of: "id_rsa.pub", secret: "ssh-key", entry: "id_rsa.pub" },
};

export const SIGNING_KEY: KeyKind = {
  label: "signing key",
  suffix: "signing-key",
  field: "serviceAccountSigningKey.name",
  entries: ["key"],
  harm: "a new one would void every token at once",
  copy: { of: "key", secret: "sa-signing-key", entry: "service-account.key" },
};
