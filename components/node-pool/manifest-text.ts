import { isDeepStrictEqual } from "node:util";
import { stringify } from "yaml";
import { dedent } from "../input/credentials";
import { Invalid } from "../input/invalid";
import { type JsonObject, valueAt } from "../input/json";
import { documentsOf } from "../input/yaml-documents";

/** A `%YAML` directive with the comments around it. Kubernetes' YAML reader would treat it as a document of its own. */
const DIRECTIVE = /^(?:[ \t]*(?:#.*)?\n)*%YAML .*\n(?:[ \t]*(?:#.*)?\n)*(?=---[ \t]*\n)/;

function parsesTo(text: string, documents: unknown[]): boolean {
  try {
    return isDeepStrictEqual(documentsOf(text), documents);
  } catch (error) {
    if (error instanceof Invalid) return false;
    throw error;
  }
}

/**
 * The text of a manifest that is given as a map. Its keys are sorted, so that their order rolls no pool, and it is
 * YAML 1.1 like the operator's reader, for which `on` needs quotes.
 */
export function manifestOfMap(object: JsonObject): string {
  return stringify(object, {
    version: "1.1",
    sortMapEntries: true,
    lineWidth: 0,
    aliasDuplicateObjects: false,
    blockQuote: false,
  });
}

/** Normalizes a manifest into the text that goes in a pool's ConfigMap. */
export function normalizeManifest(input: string): string {
  const text = input.replaceAll("\r\n", "\n").replace(/^\ufeff/, "");
  const aligned = `${dedent(text).trimEnd()}\n`;
  const documents = documentsOf(aligned);
  if (
    !valueAt(
      documents.find((object) => object !== null),
      "kind",
    )
  ) {
    throw new Invalid("is not a manifest: it has no `kind`. Give an object such as a MachineConfig.");
  }
  // Any changed byte in a ConfigMap can roll the pool, so the text is dedented only if trimming alone would break it.
  const trimmed = `${text.trim()}\n`;
  return (parsesTo(trimmed, documents) ? trimmed : aligned.replace(/^\s*\n/, "")).replace(DIRECTIVE, "");
}
