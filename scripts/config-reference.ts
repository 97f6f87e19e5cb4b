import { byPlatform, type Key, keysOf, table, tableRow } from "./keys";
import type { SchemaNode } from "./stack-schema";

const TYPE_WORDS: Record<string, string> = {
  string: "text",
  integer: "number",
  boolean: "true or false",
  object: "map",
  array: "list",
};

function describeType({ type = [], items, secret, enum: values }: SchemaNode): string {
  if (secret) return "secret";
  if (values) return values.map((value) => `\`${value}\``).join(", ");
  if (items) return `list of ${describeType(items)}`;
  return [type]
    .flat()
    .map((word) => TYPE_WORDS[word] ?? word)
    .join(" or ");
}

function row({ path, node, required }: Key): string {
  const shown = JSON.stringify(node.default)?.replaceAll('"', "");
  const fallback = required ? "required" : shown && shown !== "{}" ? `\`${shown}\`` : "";
  return tableRow(`\`${path}\``, describeType(node), fallback, node.description ?? "");
}

export function configReference(): string {
  const sections = byPlatform((platform) => keysOf(platform).map(row));
  return sections
    .map(([title, rows]) => `## ${title}\n\n${table(["Key", "Type", "Default", "Meaning"], rows)}`)
    .join("\n\n");
}
