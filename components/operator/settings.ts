import { statSync } from "node:fs";
import type { z } from "zod";
import { commandLine } from "../input/command-line";
import { pullSecret } from "../input/credentials";
import { boolean, dnsLabel, imageReference, oneOf, path, text } from "../input/fields";
import { show } from "../input/invalid";
import { fileFor, listOf, optional, type Validator, section, withDefault } from "../input/schema";

export const DEFAULT_OPERATOR_NAMESPACE = "hypershift";

export function isPinned(image: string): boolean {
  return /@sha256:|:(?!latest$)[^/]+$/.test(image);
}

const pinnedImage = imageReference.refine(isPinned, {
  error: ({ input }) => `${show(input)} is not pinned. Add a digest (@sha256:...) or a tag other than latest.`,
});

export const CRD_PLATFORMS = ["AWS", "Agent", "Azure", "GCP", "IBMCloud", "KubeVirt", "OpenStack"] as const;

export type CrdPlatform = (typeof CRD_PLATFORMS)[number];

export const operatorShape = {
  source: withDefault(
    oneOf(["cli", "manifests", "existing"]),
    "cli",
    "Where the operator comes from: `hypershift install render`, a file rendered earlier, or nowhere because it runs already.",
  ),
  image: optional(
    pinnedImage,
    "The operator's image, by digest or tag. Required with `cli`. Changing it upgrades the operator.",
  ),
  command: withDefault(
    commandLine,
    "hypershift",
    "With `cli`: the command to run, such as `podman run --rm <operator image>`.",
  ),
  extraArgs: optional(listOf(text), "With `cli`: more arguments for `install render`. Put no secret here."),
  file: optional(path, "With `manifests`: the YAML that `hypershift install render` printed."),
  namespace: optional(
    dnsLabel,
    "The operator's namespace. It is `hypershift`, or with `manifests` what the file says.",
  ),
  platforms: optional(
    listOf(oneOf(CRD_PLATFORMS)),
    "With `cli`: install the CRDs of these platforms only, and not of all.",
  ),
  techPreview: optional(
    boolean,
    "Whether the operator has tech-preview features. It is on for OpenStack, which needs them.",
  ),
  pullSecret: optional(pullSecret, "A pull secret for the operator's own image."),
  pullSecretFile: fileFor("pullSecret"),
};

export type OperatorSettings = z.output<z.ZodObject<typeof operatorShape>>;

const UNUSED_KEYS: Record<string, (keyof OperatorSettings)[]> = {
  cli: ["file"],
  manifests: ["extraArgs", "platforms"],
  existing: ["image", "file", "extraArgs", "platforms", "pullSecret"],
};

export function validateOperator(
  settings: Omit<OperatorSettings, "source"> & { source: string },
  validator: Validator,
): void {
  if (!validator.valid("source")) return;
  const { source, image, file } = settings;
  for (const key of UNUSED_KEYS[source] ?? []) {
    if (settings[key] !== undefined)
      validator.refuse(key, `has no effect with \`source: ${source}\`. Remove it, or change the source.`);
  }
  if (source === "cli" && validator.valid("image") && !image) {
    validator.refuse(
      "image",
      "is required with `source: cli`. Pin the operator's image, or set `source: existing` if it runs already.",
    );
  }
  if (source !== "manifests" || !validator.valid("file")) return;
  if (!file)
    validator.refuse(
      "file",
      "is required with `source: manifests`. Give the file that `hypershift install render` printed.",
    );
  else if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    validator.refuse("file", `${file} does not exist. Give the rendered file.`);
}

export const operatorSchema = section(operatorShape, validateOperator);
