import ts from "typescript";

/** The position of the description among the arguments of each function that declares a setting. */
const DESCRIPTION_AT: Record<string, number> = { required: 1, optional: 1, withDefault: 2 };

function docComment(call: ts.CallExpression): string | undefined {
  const declarer = call.expression.getText();
  if (declarer === "fileFor")
    return `A file that holds ${call.arguments[0]?.getText().replaceAll('"', "`")}.\n * @default unset`;
  const description = call.arguments[DESCRIPTION_AT[declarer] ?? -1];
  if (!description || !ts.isStringLiteralLike(description)) return undefined;
  if (declarer === "required") return description.text;
  return `${description.text}\n * @default ${declarer === "optional" ? "unset" : call.arguments[1]?.getText()}`;
}

function nodesOf<T extends ts.Node>(fileName: string, text: string, isWanted: (node: ts.Node) => node is T): T[] {
  const found: T[] = [];
  const visit = (node: ts.Node): void => {
    if (isWanted(node)) found.push(node);
    node.forEachChild(visit);
  };
  visit(ts.createSourceFile(fileName, text, ts.ScriptTarget.Latest, true));
  return found;
}

function withInsertions(text: string, insertions: (readonly [position: number, comment: string])[]): string {
  return insertions
    .sort(([first], [second]) => second - first)
    .reduce((result, [at, comment]) => result.slice(0, at) + comment + result.slice(at), text);
}

/** Gives each setting its description as a doc comment, so that the package's types have it without a second copy. */
export function withDocComments(fileName: string, text: string): string {
  const insertions = nodesOf(fileName, text, ts.isPropertyAssignment).flatMap((node) => {
    const comment = ts.isCallExpression(node.initializer) && docComment(node.initializer);
    return comment ? [[node.getStart(), `\n/** ${comment.replaceAll("*/", "*\\/")} */\n`] as const] : [];
  });
  return withInsertions(text, insertions);
}

function commentOf(member: ts.TypeElement): string {
  return member.getFullText().slice(0, member.getLeadingTriviaWidth()).trim();
}

function keysOf({ members }: ts.TypeLiteralNode): string[] {
  return members.map(({ name }) => name?.getText() ?? "");
}

/**
 * When TypeScript copies a shape from another file into a .d.ts file, it drops the doc comments. This restores each one
 * from the largest documented shape that has its key, and whose keys are all in the copy.
 */
export function withCommentsOfCopies(declarations: Map<string, string>): Map<string, string> {
  const shapesIn = ([file, text]: [string, string]): ts.TypeLiteralNode[] =>
    nodesOf(file, text, ts.isTypeLiteralNode).filter((shape) => /\bZod|\bField</.test(shape.getText()));
  // A shape that spreads another has comments only on its own keys, so only those count.
  const originals = [...declarations]
    .flatMap(shapesIn)
    .map(
      ({ members }) =>
        new Map(members.filter(commentOf).map((member) => [member.name?.getText() ?? "", commentOf(member)])),
    )
    .sort((first, second) => second.size - first.size);
  return new Map(
    [...declarations].map(([file, text]) => {
      const insertions = shapesIn([file, text]).flatMap((copy) => {
        const keys = keysOf(copy);
        const parts = originals.filter((original) => [...original.keys()].every((key) => keys.includes(key)));
        return copy.members.flatMap((member, index) => {
          const comment = !commentOf(member) && parts.map((part) => part.get(keys[index] ?? "")).find(Boolean);
          return comment ? [[member.getStart(), `${comment}\n`] as const] : [];
        });
      });
      return [file, withInsertions(text, insertions)];
    }),
  );
}
