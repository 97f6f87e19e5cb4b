import * as pulumi from "@pulumi/pulumi";
import { valueAt } from "../input/json";
import { keptKey, type KeptKeyArgs } from "../keys/kept-key";
import { type Entries, ETCD_KEY, SSH_KEY } from "../keys/kinds";
import { HOSTED_CLUSTER, SECRET, toBase64 } from "../kubernetes/objects";
import type { WaitResult } from "../run/failure";
import { resolveInputs } from "../run/values";
import type { AttachmentOwner, ClusterKeys } from "./attachments";
import type { NamedAttachment } from "./manifest";

type Source = Pick<KeptKeyArgs, "kind" | "generator" | "generated"> & { readonly name: string };

/** Declares the etcd key and the generated SSH key, for those of the attachments that need one. */
export function clusterKeys(
  owner: AttachmentOwner,
  clusterName: string,
  attachments: readonly NamedAttachment[],
  restored?: KeptKeyArgs["restored"],
): ClusterKeys {
  const { management, parent, key, settings } = owner;
  const own = attachments.filter(({ supplied }) => !supplied);
  const data = new Map<string, pulumi.Output<Entries | undefined>>();
  for (const { role, name: secretName, data: given } of own) {
    const source = role === "etcdKey" ? etcdKey(owner) : role === "sshKey" && !given ? sshKey(owner) : undefined;
    if (!source) continue;
    const place = { namespace: settings.namespace, clusterName, secretName };
    data.set(role, keptKey(source.name, { ...source, ...place, management, key, restored }, parent));
    if (role === "etcdKey" && settings.adopt) checkAdoptedKey(owner, clusterName, secretName);
  }
  const keys = [...data.values(), ...own.filter(({ irreplaceable }) => irreplaceable).map((secret) => secret.data)];
  const waitResult = resolveInputs(keys).then(
    (): WaitResult<never> => ({ ok: true }),
    (error: Error): WaitResult<never> => ({ ok: false, error }),
  );
  return { data, waitResult };
}

function etcdKey({ parent, resourceName, settings }: AttachmentOwner): Source {
  const { RandomBytes } = require("@pulumi/random/randomBytes") as typeof import("@pulumi/random/randomBytes");
  const name = `${resourceName}-etcd-key`;
  const generator = new RandomBytes(name, { length: 32 }, { parent, protect: settings.protect || undefined });
  return { name, kind: ETCD_KEY, generator, generated: generator.base64.apply((key) => ({ key })) };
}

function sshKey({ parent, resourceName, settings }: AttachmentOwner): Source {
  const { PrivateKey } = require("@pulumi/tls/privateKey") as typeof import("@pulumi/tls/privateKey");
  const name = `${resourceName}-ssh-key-pair`;
  // RSA, since FIPS mode refuses Ed25519.
  const generator = new PrivateKey(
    name,
    { algorithm: "RSA", rsaBits: 4096 },
    { parent, protect: settings.protect || undefined },
  );
  const generated = pulumi
    .all([generator.publicKeyOpenssh, generator.privateKeyPem])
    .apply(([publicKey, privateKey]) => ({
      "id_rsa.pub": toBase64(publicKey ?? ""),
      id_rsa: toBase64(privateKey ?? ""),
    }));
  return { name, kind: SSH_KEY, generator, generated };
}

/** Adopting a cluster must not turn on etcd encryption, or give the cluster a second etcd key. */
function checkAdoptedKey(
  { management, key, settings: { namespace } }: AttachmentOwner,
  clusterName: string,
  name: string,
): void {
  void management.inspect(key, "its etcd key", async (live, report) => {
    const cluster = await live.find({ ...HOSTED_CLUSTER, namespace, name: clusterName });
    if (valueAt(cluster?.spec, ETCD_KEY.field) === name || (await live.find({ ...SECRET, namespace, name }))) return;
    report.error(
      `${key}.objectNames.etcdKey`,
      `there is no Secret ${name} to adopt. Name the cluster's own, or restore it.`,
    );
  });
}
