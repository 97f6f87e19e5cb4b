import {
  type Alias,
  type Document,
  isScalar,
  type Node,
  parseDocument,
  type Scalar,
  visit,
  YAMLError,
  YAMLParseError,
} from "yaml";
import { Invalid } from "./invalid";

export interface YamlOptions {
  readonly schema?: "core" | "failsafe";
  /** Called for each scalar that has neither quotes nor a tag. It may change the scalar's value. */
  readonly onPlainScalar?: (scalar: Scalar, ancestors: readonly unknown[]) => void;
}

/** Parses YAML. An error gives the line's number but not its text, which may hold a secret. */
export function readYaml(text: string, name: string, { schema = "core", onPlainScalar }: YamlOptions): unknown {
  const lineAt = (position: number): number => text.slice(0, position).split("\n").length;
  // A no-break space looks like a space, but YAML reads it as part of the key.
  const pasted = text.search(/^ *([\w:-]+:|-)?\u00a0/m);
  if (pasted >= 0) throw new Invalid(`${name} has a no-break space at line ${lineAt(pasted)}. Type a plain one there.`);
  try {
    // `uniqueKeys` is off because it compares each key with every other. `refuseRepeatsAndCycles` finds repeats.
    const document = parseDocument(text, {
      schema,
      merge: true,
      prettyErrors: false,
      logLevel: "error",
      uniqueKeys: false,
    });
    if (document.errors[0]) throw document.errors[0];
    refuseRepeatsAndCycles(document);
    if (onPlainScalar)
      visit(document, {
        Scalar(_, scalar, ancestors) {
          if (scalar.type === "PLAIN" && !scalar.tag) onPlainScalar(scalar, ancestors);
        },
      });
    return document.toJS({ maxAliasCount: 10_000 });
  } catch (error) {
    if (error instanceof Cycle) {
      const line = lineAt(error.position);
      throw new Invalid(`${name} has a YAML alias at line ${line} that is inside its own anchor. Write the value out.`);
    }
    if (error instanceof YAMLError) {
      const cause = error.code.toLowerCase().replaceAll("_", " ");
      throw new Invalid(`${name} is not valid YAML: ${cause} at line ${lineAt(error.pos[0])}. Correct that line.`);
    }
    throw new Invalid(
      `${name} has a YAML alias that is undefined or expands too far. Quote a value that starts with *.`,
    );
  }
}

class Cycle extends Error {
  constructor(readonly position: number) {
    super();
  }
}

function refuseRepeatsAndCycles(document: Document): void {
  const anchors = new Map<string, Node>();
  const startOf = (node: Node): number => node.range?.[0] ?? 0;
  const noteAnchor = (node: Node): void => void (node.anchor && anchors.set(node.anchor, node));
  visit(document, {
    Value: (_, node) => noteAnchor(node),
    Map(_, map) {
      noteAnchor(map);
      const seen = new Set<unknown>();
      for (const key of map.items.map((pair) => pair.key).filter(isScalar)) {
        if (seen.has(key.value)) throw new YAMLParseError([startOf(key), startOf(key)], "DUPLICATE_KEY", "");
        seen.add(key.value);
      }
    },
    Alias(_, alias, ancestors) {
      const target = anchors.get(alias.source);
      if (target && ancestors.includes(target)) throw new Cycle(startOf(alias));
      skipSearch(alias, target);
    },
  });
}

/** The library searches the document for each alias's anchor. Given the answer, it still counts how far aliases expand. */
function skipSearch(alias: Alias, target: Node | undefined): void {
  const resolve = alias.resolve.bind(alias);
  const aliasResolveCache = target ? [target] : [];
  alias.resolve = (document, context) =>
    context ? resolve(document, { ...context, aliasResolveCache }) : (target as ReturnType<Alias["resolve"]>);
}
