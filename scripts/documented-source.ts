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

/**
 * When TypeScript copies a shape from another file into a .d.ts file, it drops the doc comments. This restores them
 * from the documented shape that has the same keys.
 */
export function withCommentsOfCopies(declarations: Map<string, string>): Map<string, string> {
  const keysOf = ({ members }: ts.TypeLiteralNode): string => members.map(({ name }) => name?.getText()).join();
  const shapesIn = ([file, text]: [string, string]): ts.TypeLiteralNode[] =>
    nodesOf(file, text, ts.isTypeLiteralNode).filter((shape) => /\bZod|\bField</.test(shape.getText()));
  const documented = [...declarations].flatMap(shapesIn).filter(({ members }) => members.every(commentOf));
  const originals = new Map(documented.map((shape) => [keysOf(shape), shape.members.map(commentOf)]));
  return new Map(
    [...declarations].map(([file, text]) => {
      const copies = shapesIn([file, text]).filter(({ members }) => !members.some(commentOf));
      const insertions = copies.flatMap((copy) =>
        copy.members.map(
          (member, index) => [member.getStart(), originals.get(keysOf(copy))?.[index]?.concat("\n") ?? ""] as const,
        ),
      );
      return [file, withInsertions(text, insertions)];
    }),
  );
}
