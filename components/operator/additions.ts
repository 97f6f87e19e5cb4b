import * as pulumi from "@pulumi/pulumi";
import { sha256 } from "../input/digest";
import { deepMerge, valueAt } from "../input/json";
import { type Manifest, toBase64 } from "../kubernetes/objects";
import type { Ready } from "../run/component";
import type { Report } from "../run/scope";
import type { Rendering } from "./rendering";

/** A feature that is installed with the operator, such as External DNS. */
export interface OperatorAddition {
  /** The key that messages name. */
  readonly key: string;
  /** More arguments for `install render`. They hold no secret. */
  readonly args: readonly string[];
  /** A Secret in the operator's namespace, with the one entry `credentials`. `args` refer to it by name. */
  readonly secret?: {
    readonly name: string;
    readonly credentials: pulumi.Input<string>;
    readonly annotations?: Record<string, pulumi.Input<string>>;
  };
  /** Resources that must exist before the operator's Deployments are created, and be deleted only after them. */
  readonly needs?: Ready;
}

function mounts(object: Manifest, secretName: string): boolean {
  const volumes = object.kind === "Deployment" && valueAt(object, "spec.template.spec.volumes");
  return Array.isArray(volumes) && volumes.some((volume) => valueAt(volume, "secret.secretName") === secretName);
}

/**
 * Adds each addition's Secret. A pod reads its credentials only at start, so a digest of them goes on the pod template
 * to restart the pod when they change.
 */
export function withAdditions(rendering: Rendering, additions: readonly OperatorAddition[], report: Report): Rendering {
  let { objects } = rendering;
  for (const { key, args, secret } of additions) {
    if (!secret) continue;
    const { name } = secret;
    if (!objects.some((object) => mounts(object, name))) {
      report.error(key, `no pod of the operator's manifests reads ${name}. Render them with ${args.join(" ")}.`);
    }
    const credentials = pulumi.secret(secret.credentials);
    const annotations = { [`pulumi-hypershift/${name}`]: credentials.apply(sha256) };
    objects = [
      {
        apiVersion: "v1",
        kind: "Secret",
        metadata: {
          name,
          namespace: rendering.deployment.metadata.namespace,
          annotations: secret.annotations as Record<string, string> | undefined,
        },
        data: { credentials: credentials.apply(toBase64) },
      },
      ...objects
        .filter(({ kind, metadata }) => kind !== "Secret" || metadata.name !== name)
        .map((object) =>
          mounts(object, name)
            ? (deepMerge(object, { spec: { template: { metadata: { annotations } } } }) as Manifest)
            : object,
        ),
    ];
  }
  return { ...rendering, objects };
}
