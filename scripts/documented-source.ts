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

/** Gives each setting its description as a doc comment, so that the package's types have it without a second copy. */
export function withDocComments(fileName: string, text: string): string {
  const insertions: [position: number, comment: string][] = [];
  const visit = (node: ts.Node): void => {
    const comment =
      ts.isPropertyAssignment(node) && ts.isCallExpression(node.initializer) && docComment(node.initializer);
    if (comment) insertions.push([node.getStart(), `\n/** ${comment.replaceAll("*/", "*\\/")} */\n`]);
    node.forEachChild(visit);
  };
  visit(ts.createSourceFile(fileName, text, ts.ScriptTarget.Latest, true));
  return insertions.reduceRight((result, [at, comment]) => result.slice(0, at) + comment + result.slice(at), text);
}
