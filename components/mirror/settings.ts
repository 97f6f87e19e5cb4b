import { z } from "zod";
import { certificates } from "../input/credentials";
import { type Field, textField } from "../input/fields";
import { readText } from "../input/files";
import { Invalid, show } from "../input/invalid";
import { isPlainObject } from "../input/json";
import { field, fileFor, optional, type Section, section } from "../input/schema";
import { readCatalogs, readMirrorSets } from "./oc-mirror";

/** Text that `read` accepts. It stays text, so that the settings can be parsed again. */
function readableBy(read: (text: string) => unknown): Field<string> {
  return textField((text) => {
    read(text);
    return text;
  });
}

const paths = field<string | string[]>({ type: ["string", "array"] }, (input) => {
  throw new Invalid(`${show(input)} is neither a path nor a list of paths.`);
});

const mirrorShape = {
  imageDigestMirrorSet: optional(
    readableBy((text) => readMirrorSets(text, "byDigest")),
    "The text of oc-mirror's idms-oc-mirror.yaml, or of its version 1's imageContentSourcePolicy.yaml. It is required.",
  ),
  imageDigestMirrorSetFile: fileFor("imageDigestMirrorSet"),
  imageTagMirrorSet: optional(
    readableBy((text) => readMirrorSets(text, "byTag")),
    "The text of oc-mirror's itms-oc-mirror.yaml, for images that are named by a tag.",
  ),
  imageTagMirrorSetFile: fileFor("imageTagMirrorSet"),
  caCert: optional(certificates, "The CA certificates of the mirror registry, in PEM form."),
  caCertFile: fileFor("caCert"),
  catalogSource: optional(readableBy(readCatalogs), "The CatalogSources that oc-mirror wrote, as YAML documents."),
  catalogSourceFile: optional(paths, "A file that holds `catalogSource`, or a list of such files."),
};

/** oc-mirror writes one file for each catalog, so `catalogSourceFile` also takes a list. */
function withCatalogFilesJoined(input: unknown, context: z.RefinementCtx): unknown {
  if (!isPlainObject(input) || !Array.isArray(input.catalogSourceFile) || input.catalogSource) return input;
  const { catalogSourceFile: files, ...others } = input;
  const texts = files.map((file: unknown, index) => {
    try {
      if (typeof file !== "string") throw new Invalid(`${show(file)} is not a path. Give the path of a file.`);
      const text = readText(file);
      readCatalogs(text);
      return text;
    } catch (error) {
      if (!(error instanceof Invalid)) throw error;
      context.addIssue({ code: "custom", path: ["catalogSourceFile", index], message: error.message });
      return "";
    }
  });
  return { ...others, catalogSource: texts.join("\n---\n") || undefined };
}

export const mirrorSchema = z.preprocess(
  withCatalogFilesJoined,
  section(mirrorShape, ({ imageDigestMirrorSet }, validator) => {
    if (validator.valid("imageDigestMirrorSet") && !imageDigestMirrorSet)
      validator.refuse("imageDigestMirrorSetFile", "is required. Give the path of oc-mirror's idms-oc-mirror.yaml.");
  }),
) as unknown as Section<typeof mirrorShape>;

export type MirrorSettings = z.output<typeof mirrorSchema>;

/** The mirror registry of a disconnected site, as oc-mirror describes it. */
export type MirrorArgs = z.input<typeof mirrorSchema>;

export const mirrorKey = {
  mirror: optional(mirrorSchema, "The registry that a disconnected site pulls from. Adding it rolls every node."),
};
