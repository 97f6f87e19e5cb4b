import { ARGUMENTS, argumentsOf, ELEMENT, type SplitLine, unknown } from "./words";

/**
 * Applies `set --` or `shift`, and tells whether the command is one of them. With a `doubt`, the arguments become
 * unknown for that reason, and a create command that uses one is refused.
 */
export function setsArguments(words: readonly string[], variables: Map<string, string>, doubt?: string): boolean {
  const [verb, ...operands] = words;
  const present = argumentsOf(variables);
  let next: string[];
  if (verb === "set" && operands.includes("--")) {
    next = operands.slice(operands.indexOf("--") + 1);
  } else if (verb === "shift" && /^\d*$/.test(operands.join(" "))) {
    // However often it runs, a shift changes nothing where there are no arguments.
    if (!present?.length) return true;
    next = present.slice(Number(operands[0] ?? 1));
  } else {
    return false;
  }
  variables.set(ARGUMENTS, doubt ? unknown(doubt) : next.map((word) => ELEMENT + word).join(""));
  return true;
}

/** The commands in the body of a function that is called with other arguments than the script's own `"$@"`. */
export function withOwnArguments(commands: SplitLine): Set<SplitLine[number]> {
  const hasOwn = (name: string): boolean =>
    commands.some(({ words }, index) => {
      const at = words.indexOf(name);
      const isCall = at >= 0 && words[0] !== "function" && commands[index + 1]?.after !== "(";
      return (
        isCall &&
        /^(|if|then|else|do|!|\{)$/.test(words[at - 1] ?? "") &&
        words.slice(at + 1).some((word) => word !== ELEMENT)
      );
    });
  const enclosed = new Set<SplitLine[number]>();
  const braces: boolean[] = [];
  let defined: string | undefined;
  for (const [index, command] of commands.entries()) {
    const [first, second] = command.words;
    if (first === "function") defined = second;
    else if (commands[index + 1]?.after === "(" && commands[index + 1]?.words.length === 0) defined = first;
    if (first === "}") braces.pop();
    if (command.words.includes("{")) {
      braces.push(defined !== undefined && hasOwn(defined));
      defined = undefined;
    }
    if (braces.includes(true)) enclosed.add(command);
  }
  return enclosed;
}
