import { generateKeyPairSync } from "node:crypto";
import { deepMerge, valueAt } from "../../components/input/json";
import { ETCD_KEY, SIGNING_KEY } from "../../components/keys/kinds";
import { RESOURCE_ANNOTATION } from "../../components/run/mark";

let pem;

/** The objects, and for each HostedCluster among them the Secrets of the keys that a running cluster has. */
export function withKeySecrets(objects) {
  pem ??= generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs1", format: "pem" });
  const isGiven = (name) => objects.some(({ kind, metadata }) => kind === "Secret" && metadata.name === name);
  const secretsOf = ({ metadata, spec }) =>
    [ETCD_KEY, SIGNING_KEY].flatMap(({ field, suffix }) => {
      const name = valueAt(spec, field);
      if (!name || isGiven(name)) return [];
      const annotations = { [RESOURCE_ANNOTATION]: `${metadata.annotations?.[RESOURCE_ANNOTATION]}-${suffix}` };
      return { kind: "Secret", metadata: deepMerge(metadata, { name, annotations }), data: { key: btoa(pem) } };
    });
  return [...objects, ...objects.filter(({ kind }) => kind === "HostedCluster").flatMap(secretsOf)];
}
