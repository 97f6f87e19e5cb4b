import { readdirSync, statSync } from "node:fs";
import { basename, join, relative, sep } from "node:path";
import { isPair, type Scalar } from "yaml";
import { anyMap, boolean, type Field } from "../input/fields";
import { readText, resolvePath } from "../input/files";
import { Invalid, show } from "../input/invalid";
import { isPlainObject, type JsonObject } from "../input/json";
import { field, NOT_KEPT_SECRET } from "../input/schema";
import { documentsOf } from "../input/yaml-documents";
import type { Manifest } from "../kubernetes/objects";

// Reads the objects that a cluster's `manifests` name. No message shows a value from a file, since it may hold a Secret.

/** A file or a folder, or in `manifest` one object. With `patch`, its objects exist already and get only the given fields. */
export type ManifestSource = { path?: string; manifest?: JsonObject; patch?: boolean };

const LARGEST_FILE_MEBIBYTES = 4;
const MOST_FILES = 500;
const EXTENSION = /\.(ya?ml|json)$/i;

export const manifestSource: Field<ManifestSource | string> = field({ type: ["string", "object"] }, (input) => {
  const { path, manifest, patch = false, ...others } = isPlainObject(input) ? input : ({ path: input } as JsonObject);
  const isPatch = boolean.safeParse(patch).data;
  const hasOne = manifest === undefined ? typeof path === "string" && path.trim() !== "" : path === undefined;
  if (!hasOne || isPatch === undefined || Object.keys(others).length > 0)
    throw new Invalid(
      "is neither a path, nor a map with `path` or `manifest` and perhaps `patch: true`. Write one of those.",
    );
  const { data, error } = manifest === undefined ? { data: undefined, error: undefined } : anyMap.safeParse(manifest);
  if (error?.message.includes(NOT_KEPT_SECRET))
    throw new Invalid(`holds ${NOT_KEPT_SECRET}. Put a Secret into a file of its own.`);
  if (error) throw new Invalid(`its \`manifest\` ${error.issues[0]?.message}`);
  const source = { ...(data ? { manifest: data } : { path: resolvePath(String(path)) }), patch: isPatch };
  objectsOf(source);
  return source;
});

export function objectsOf(source: ManifestSource | string): Manifest[] {
  const { path, manifest } = typeof source === "string" ? { path: source, manifest: undefined } : source;
  if (path === undefined) return manifestsIn(manifest, "it");
  const objects = filesAt(path).flatMap(objectsInFile);
  if (objects.length === 0)
    throw new Invalid(`${path} holds no object. Give .yaml, .yml or .json files with Kubernetes objects.`);
  return objects;
}

/** A folder's files come in the order of their names, those of its subfolders too. Hidden ones are skipped. */
function filesAt(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const files = readdirSync(path, { recursive: true, encoding: "utf8" })
    .filter((name) => EXTENSION.test(name) && !name.split(sep).some((part) => part.startsWith(".")))
    .sort()
    .map((name) => join(path, name));
  if (files.length > MOST_FILES)
    throw new Invalid(`${path} has over ${MOST_FILES} files. Let a tool such as Argo CD apply that many.`);
  const kustomization = files.find((file) => /^kustomization\.ya?ml$/.test(basename(file)));
  if (kustomization)
    throw new Invalid(
      `${path} has ${relative(path, kustomization)}, and Kustomize is not run. Give the output of \`oc kustomize\`.`,
    );
  return files;
}

/** The clusters of a fleet share their files, and each cluster's settings are parsed more than once. */
const parsed = new Map<string, { text: string; objects: Manifest[] }>();

function objectsInFile(file: string): Manifest[] {
  const text = readText(file, LARGEST_FILE_MEBIBYTES);
  const known = parsed.get(file);
  if (known?.text === text) return known.objects;
  const objects = documentsOf(text, file, { onPlainScalar: readAsKubernetesDoes }).flatMap((document, index) =>
    document === null ? [] : manifestsIn(document, `document ${index + 1} of ${file}`),
  );
  parsed.set(file, { text, objects });
  return objects;
}

/** Kubernetes reads YAML 1.1, in which `0644` is octal and `yes` is true. */
function readAsKubernetesDoes(scalar: Scalar, ancestors: readonly unknown[]): void {
  const parent = ancestors.at(-1);
  const written = scalar.source ?? "";
  if (isPair(parent) && parent.key === scalar) return;
  if (/^0[0-7]+$/.test(written)) scalar.value = parseInt(written, 8);
  else if (/^(y|Y|yes|Yes|YES|on|On|ON)$/.test(written)) scalar.value = true;
  else if (/^(n|N|no|No|NO|off|Off|OFF)$/.test(written)) scalar.value = false;
}

/** It unpacks a List, and drops what the server adds to an object, so that the output of `oc get -o yaml` works. */
function manifestsIn(document: unknown, place: string): Manifest[] {
  const { apiVersion, kind, metadata, status, ...rest } = isPlainObject(document) ? document : ({} as JsonObject);
  if (String(kind).endsWith("List") && Array.isArray(rest.items))
    return rest.items.flatMap((item) => manifestsIn(item, place));
  if (
    typeof apiVersion !== "string" ||
    !/^([a-z0-9.-]+\/)?[a-z0-9]+$/.test(apiVersion) ||
    typeof kind !== "string" ||
    !/^[A-Za-z][A-Za-z0-9]*$/.test(kind)
  )
    throw new Invalid(`${place} is not a Kubernetes object. Give it \`apiVersion\` and \`kind\`.`);
  const { name, namespace, labels, annotations, finalizers } = isPlainObject(metadata) ? metadata : ({} as JsonObject);
  if (typeof name !== "string" || !name || typeof (namespace ?? "") !== "string")
    throw new Invalid(
      `${place} is a ${kind} with no \`metadata.name\`, or with a name or namespace that is not text. Correct it.`,
    );
  const texts = {
    "metadata.labels": labels,
    "metadata.annotations": annotations,
    ...(kind === "Secret" && { data: rest.data, stringData: rest.stringData }),
  };
  for (const [at, map] of Object.entries(texts)) {
    const wrong = Object.entries(map ?? {}).find(([, value]) => typeof value !== "string");
    if (wrong)
      throw new Invalid(`${place} has a value that is not text in ${at}, at ${show(wrong[0])}. Put it in quotes.`);
  }
  // This annotation holds a copy of the whole object, and so of a Secret's data.
  const { "kubectl.kubernetes.io/last-applied-configuration": _, ...ownAnnotations } = (annotations ??
    {}) as JsonObject;
  const kept = Object.entries({ namespace, labels, finalizers, annotations: annotations && ownAnnotations }).filter(
    ([, value]) => value,
  );
  return [{ apiVersion, kind, metadata: { name, ...Object.fromEntries(kept) }, ...rest }];
}
