import type { Input } from "@pulumi/pulumi";
import { parseYaml, readText, resolvePath } from "../input/files";
import { Invalid } from "../input/invalid";
import { deepMerge, isPlainObject, valueAt } from "../input/json";
import type { Manifest } from "../kubernetes/objects";
import type { Container, DeploymentSpec } from "../management/rollout";
import { execute } from "../run/execute";
import { DEFAULT_OPERATOR_NAMESPACE, type OperatorSettings } from "./settings";

const LARGEST_FILE_MEBIBYTES = 64;
// Long enough for podman to pull the operator's image first.
const RENDER_SECONDS = 600;

const PULL_SECRET_NAME = "pull-secret";

export type DeploymentManifest = Manifest & { spec: DeploymentSpec };

export interface Rendering {
  /** The CRDs stay text: parsing their 6 MB would cost more than the rest of a preview. */
  readonly crds: string[];
  readonly objects: Manifest[];
  readonly deployment: DeploymentManifest;
}

export function renderArguments({ image, namespace, platforms, techPreview, extraArgs }: OperatorSettings): string[] {
  return [
    ...["install", "render", "--render-sensitive"],
    `--hypershift-image=${image}`,
    `--namespace=${namespace ?? DEFAULT_OPERATOR_NAMESPACE}`,
    ...(platforms ? [`--limit-crd-install=${platforms.join(",")}`] : []),
    ...(techPreview ? ["--tech-preview-no-upgrade"] : []),
    ...(extraArgs ?? []),
  ];
}

export async function renderedText(settings: OperatorSettings): Promise<string> {
  if (settings.file) return readText(settings.file, LARGEST_FILE_MEBIBYTES);
  const command = [settings.command, renderArguments(settings)].flat();
  const { exitCode, stdout, stderr } = await execute(command, {
    timeoutSeconds: RENDER_SECONDS,
    cwd: resolvePath("."),
  });
  if (exitCode !== 0)
    throw new Invalid(`\`${command.join(" ")}\` failed: ${stderr.trim().split("\n").slice(-3).join(" ")}`);
  return stdout;
}

/** `image`, when given, takes the place of the operator's image wherever that appears. */
export function parseRendering(text: string, image?: string): Rendering {
  const documents = text.split(/^---[ \t]*$/m).map((document) => `${document.trim()}\n`);
  const isCrd = (document: string): boolean => /^kind: "?CustomResourceDefinition"?$/m.test(document);
  const objects = documents
    .filter((document) => !isCrd(document))
    .map((document) => parseYaml(document, "a rendered object"))
    .filter(isManifest)
    .map((object) => deepMerge(object, { status: null, metadata: { creationTimestamp: null } }) as Manifest);
  const rendered = objects.find(({ kind, metadata }) => kind === "Deployment" && metadata.name === "operator");
  if (!rendered) {
    throw new Invalid(
      "the manifests hold no Deployment named operator. Use the whole YAML output of `hypershift install render`.",
    );
  }
  const deployment = withImage(rendered as DeploymentManifest, image);
  return {
    crds: documents.filter(isCrd),
    deployment,
    objects: objects.map((object) => (object === rendered ? deployment : object)),
  };
}

function isManifest(value: unknown): value is Manifest {
  return isPlainObject(value) && typeof value.kind === "string" && typeof valueAt(value, "metadata.name") === "string";
}

export function operatorContainer({ spec }: { spec?: DeploymentSpec }): Container | undefined {
  return spec?.template.spec.containers[0];
}

function withImage(deployment: DeploymentManifest, image: string | undefined): DeploymentManifest {
  if (!image) return deployment;
  const { containers, initContainers } = deployment.spec.template.spec;
  const rendered = operatorContainer(deployment)?.image;
  const swap = (container: Container): Container =>
    container.image === rendered ? { ...container, image } : container;
  const spec = { containers: containers.map(swap), initContainers: initContainers?.map(swap) };
  return deepMerge(deployment, { spec: { template: { spec } } }) as DeploymentManifest;
}

export function isPullSecret({ kind, metadata }: Manifest): boolean {
  return kind === "Secret" && metadata.name === PULL_SECRET_NAME;
}

/**
 * Adds the pull secret to the manifests. `--pull-secret` would need it in a file, which a CLI in a container cannot
 * see.
 */
export function withPullSecret({ objects, deployment }: Rendering, encodedSecret: Input<string>): Manifest[] {
  const secret: Manifest = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: PULL_SECRET_NAME, namespace: deployment.metadata.namespace },
    type: "kubernetes.io/dockerconfigjson",
    data: { ".dockerconfigjson": encodedSecret },
  };
  const usesSecret = { spec: { template: { spec: { imagePullSecrets: [{ name: PULL_SECRET_NAME }] } } } };
  const others = objects.filter((object) => !isPullSecret(object));
  return [
    secret,
    ...others.map((object) => (object.kind === "Deployment" ? (deepMerge(object, usesSecret) as Manifest) : object)),
  ];
}
