import { isPlainObject } from "../components/input/json";
import { PLATFORM_NAMES, type PlatformName } from "../platforms";
import { platformSchema, type SchemaNode } from "./stack-schema";

export interface Key {
  /** Such as `clusters.<name>.tolerations[].key`. */
  readonly path: string;
  readonly node: SchemaNode;
  readonly required: boolean;
}

export const CLUSTER = "clusters.<name>.";
export const POOL = `${CLUSTER}nodePools.<name>.`;

function keysBelow(node: SchemaNode, path: string): Key[] {
  if (node.items) return keysBelow(node.items, `${path}[]`);
  if (isPlainObject(node.additionalProperties)) return keysBelow(node.additionalProperties, `${path}.<name>`);
  return Object.entries(node.properties ?? {}).flatMap(([name, child]) => {
    const key = {
      path: path ? `${path}.${name}` : name,
      node: child,
      required: node.required?.includes(name) ?? false,
    };
    return [key, ...keysBelow(child, key.path)];
  });
}

export function keysOf(platform: PlatformName): Key[] {
  return keysBelow(platformSchema(platform), "");
}

/** Sorts table rows into those that every platform has, and those of each one. */
export function byPlatform(rowsOf: (platform: PlatformName) => string[]): [title: string, rows: string[]][] {
  const all = PLATFORM_NAMES.map((platform) => [platform, rowsOf(platform)] as const);
  const isCommon = (row: string): boolean => all.every(([, rows]) => rows.includes(row));
  const groups: [string, string[]][] = [
    ["Every platform", all[0]?.[1].filter(isCommon) ?? []],
    ...all.map(([platform, rows]): [string, string[]] => [
      `With \`platform: ${platform}\``,
      rows.filter((row) => !isCommon(row)),
    ]),
  ];
  return groups.filter(([, rows]) => rows.length > 0);
}

export function tableRow(...cells: string[]): string {
  return `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
}

export function table(headings: string[], rows: string[]): string {
  return [tableRow(...headings), tableRow(...headings.map(() => "---")), ...rows].join("\n");
}
