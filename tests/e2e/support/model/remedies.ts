import { execFileSync } from "node:child_process";

/** What a user does about an error, going by its text alone. The first that matches is taken. */
const REMEDIES = [
  { named: /`pulumi cancel`/, take: ({ stack }) => stack.pulumi(["cancel", "--yes"]) },
  { named: /`pulumi up --refresh`/, take: ({ attempt }) => void (attempt.refresh = true) },
];

/** Warnings and progress lines name commands too, so only the errors are read. */
export function errorsIn(output) {
  const diagnostics = output.slice(Math.max(output.indexOf("\nDiagnostics:"), 0));
  return [...diagnostics.matchAll(/\berror: [^]*?(?=^\s*warning: |^Outputs:|^Resources:|(?![^]))/gm)].join("\n");
}

/** Does what the error says, and gives those words. Gives nothing if it names no way out. */
export async function followAdvice(output, context) {
  const errors = errorsIn(output);
  for (const { named, take } of REMEDIES) {
    const match = named.exec(errors);
    if (!match) continue;
    await take(context, match);
    return match[0];
  }
  return undefined;
}
