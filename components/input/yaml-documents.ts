import { readYaml, type YamlOptions } from "./yaml";

/** Where Kubernetes' YAML reader cuts a text into documents. */
const SEPARATOR = /^---[ \t]*(?:#.*)?$/m;

/** Parses each YAML document of a text. A document that is not blank but has no object, only a comment say, is `null`. */
export function documentsOf(text: string, name = "it", options: YamlOptions = {}): unknown[] {
  let linesBefore = 0;
  return text.split(SEPARATOR).flatMap((document) => {
    const [start, own] = [linesBefore, document.replace(/^%YAML .*/m, "")];
    linesBefore += document.split("\n").length - 1;
    if (document.trim() === "") return [];
    try {
      return [readYaml(own, name, options)];
    } catch {
      // The padding makes the line number in the error count from the start of the whole text.
      return [readYaml("\n".repeat(start) + own, name, options)];
    }
  });
}
