import { isMap, isPair, isScalar, isSeq, type Scalar } from "yaml";
import { readYaml } from "../../components/input/yaml";

// Pulumi reads a stack file with Go's gopkg.in/yaml.v3 (resolve.go), which knows dates, and more forms of numbers than
// YAML 1.2 does. Pulumi's config package then hands a date to the program as Go prints it.

const DATE = /^(\d{4})-(\d\d?)-(\d\d?)(?:([Tt]| +)(\d\d?):(\d\d?):(\d\d?)(?:[.,](\d+))?(Z|[+-]\d\d:\d\d)?)?$/;
const INTEGER = /^([-+]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+)$/i;
const DECIMAL = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;

function goTime(text: string): string | undefined {
  const [, year, month = "", day = "", separator = " ", hour = "", minute = "", second = "", fraction = "", zone] =
    DATE.exec(text) ?? [];
  // A time after a T needs a zone, and one after a space must have none.
  if (!year || separator.startsWith(" ") === (zone !== undefined)) return undefined;
  const two = (digits: string): string => digits.padStart(2, "0");
  const [date, time] = [`${year}-${two(month)}-${two(day)}`, [hour, minute, second].map(two).join(":")];
  if (new Date(`${date}T${time}Z`).toJSON() !== `${date}T${time}.000Z`) return undefined;
  const offset = !zone || /^(Z|.00:00)$/.test(zone) ? undefined : zone.replace(":", "");
  const nanoseconds = `.${fraction.slice(0, 9)}`.replace(/\.?0*$/, "");
  return `${date} ${time}${nanoseconds} ${offset ?? "+0000"} ${offset ?? "UTC"}`;
}

function goNumber(text: string): number | undefined {
  if (!/^[-+\d]/.test(text)) return undefined;
  const plain = text.replaceAll("_", "");
  const [, sign, digits] = INTEGER.exec(plain) ?? [];
  const value = digits ? Number(digits.replace(/^0(?=\d)/, "0o")) * (sign === "-" ? -1 : 1) : Number(plain);
  return (digits || DECIMAL.test(plain)) && Number.isFinite(value) ? value : undefined;
}

const positions = new WeakMap<readonly unknown[], Map<unknown, number>>();

/** `indexOf` would search a long list once for each of its items. */
function positionIn(items: readonly unknown[], item: unknown): number | undefined {
  if (!positions.has(items)) positions.set(items, new Map(items.map((one, index) => [one, index])));
  return positions.get(items)?.get(item);
}

function pathTo(scalar: Scalar, ancestors: readonly unknown[]): string[] {
  return ancestors.flatMap((node, index) => {
    if (isSeq(node)) return String(positionIn(node.items, ancestors[index + 1] ?? scalar));
    return isPair(node) && isScalar(node.key) && isMap(ancestors[index - 1]) ? String(node.key.source) : [];
  });
}

export interface PulumiYaml {
  readonly content: unknown;
  /** The unquoted values that do not reach the program as they are typed. */
  readonly misread: { readonly path: string[]; readonly as: "date" | "number" }[];
}

/** A stack file's content as Pulumi reads it. */
export function parsePulumiYaml(text: string, name: string): PulumiYaml {
  const misread: PulumiYaml["misread"] = [];
  const content = readYaml(text, name, {
    onPlainScalar(scalar, ancestors) {
      const typed = scalar.source ?? "";
      const read = goTime(typed) ?? goNumber(typed);
      if (read === undefined) return;
      scalar.value = read;
      // A fraction is refused wherever text is wanted, so only a date or a whole number can pass unnoticed.
      if (String(read) !== typed && (typeof read === "string" || Number.isInteger(read)))
        misread.push({ path: pathTo(scalar, ancestors), as: typeof read === "string" ? "date" : "number" });
    },
  });
  return { content, misread };
}
