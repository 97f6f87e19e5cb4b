import { readYaml, type YamlOptions } from "./yaml";

/** Where Kubernetes' YAML reader cuts a text into documents. */
const SEPARATOR = /^---[ \t]*(?:#.*)?$/m;

/** Parses each YAML document of a text. A document that is not blank but has no object, only a comment say, is `null`. */
export function documentsOf(text: string, name = "it", options: YamlOptions = {}): unknown[] {
  let linesBefore = 0;
  return text.split(SEPARATOR).flatMap((document) => {
    // The padding makes the line number in an error count from the start of the whole text.
    const padded = "\n".repeat(linesBefore) + document.replace(/^%YAML .*/m, "");
    linesBefore += document.split("\n").length - 1;
    return document.trim() === "" ? [] : [readYaml(padded, name, options)];
  });
}
