import * as pulumi from "@pulumi/pulumi";
import { engineArguments } from "./engine-arguments";
import { perRun } from "./this-run";

// With --run-program, `destroy` and `refresh` run the program exactly as `up` does, but write nothing that it declares.
// The engine does not tell the program which command is running, so this file reads the engine's command line.

/** A command that runs the program only because of `--run-program`. */
export interface PassiveOperation {
  readonly name: "destroy" | "refresh";
  /** Whether it has targets or exclusions, and so may leave out a part of the stack. */
  readonly isPartial: boolean;
  readonly continuesOnError: boolean;
}

const VERBS = new Map<string, PassiveOperation["name"]>([
  ["destroy", "destroy"],
  ["down", "destroy"],
  ["dn", "destroy"],
  ["refresh", "refresh"],
]);

/** The flags of `pulumi` itself that take no value. */
const SWITCH =
  /^(-[eQ]|--(emoji|non-interactive|fully-qualify-stack-names|logflow|logtostderr|disable-integrity-checking))$/;

/** Finds the subcommand as Pulumi does: it is the first word that is neither a flag nor a flag's value. */
function verbOf([word = "", ...rest]: readonly string[]): string {
  if (!word.startsWith("-")) return word;
  const hasValue = !SWITCH.test(word);
  const takesNext = hasValue && /^(-.|--[^=]+)$/.test(word);
  // Outside Linux, a flag's value with spaces arrives as several words, and one could be mistaken for the verb.
  if (hasValue && rest.some((later) => /^(up|update|watch|preview|pre)$/.test(later))) return "";
  return verbOf(rest.slice(takesNext ? 1 : 0));
}

function hasTargets(words: readonly string[], env: NodeJS.ProcessEnv): boolean {
  return (
    words.some((word) => /^(-[a-zQ]*[tx]|--target|--exclude)/.test(word)) ||
    Object.keys(env).some((variable) => /^PULUMI_OPTION_(TARGET|EXCLUDE)/.test(variable))
  );
}

/** Gives `undefined` when in doubt, so that an `up` is never mistaken for a `destroy` or a `refresh`. */
export function parseOperation(words: readonly string[], env: NodeJS.ProcessEnv): PassiveOperation | undefined {
  const name = VERBS.get(verbOf(words));
  if (!name) return undefined;
  const flag = words.findLast((word) => word.startsWith("--continue-on-error"));
  const goesOn = flag
    ? (flag.split("=")[1] ?? "true")
    : env.PULUMI_OPTION_CONTINUE_ON_ERROR || env.PULUMI_CONTINUE_ON_ERROR;
  return {
    name,
    isPartial: hasTargets(words, env),
    continuesOnError: /^(1|t|true)$/i.test(goesOn ?? ""),
  };
}

const commandLine = perRun(() => engineArguments(pulumi.getProject(), pulumi.getStack()));

export function passiveOperation(): PassiveOperation | undefined {
  return parseOperation(commandLine(), process.env);
}

/** Whether the engine is known to write every change that the program declares, as it does without `--target`. */
export function isWholeRun(): boolean {
  return commandLine().length > 0 && !hasTargets(commandLine(), process.env) && !passiveOperation();
}

/** Whether the engine writes what the program declares. If not, there is nothing to prepare or to wait for. */
export function appliesChanges(): boolean {
  return !pulumi.runtime.isDryRun() && !passiveOperation();
}

/** A hint for errors that a `destroy` or `refresh` meets only with `--run-program`. It starts with a line break. */
export function plainCommandHint(): string {
  const name = passiveOperation()?.name;
  return name ? `\nThis stops only --run-program. \`pulumi ${name} --run-program=false\` needs no program.` : "";
}

/**
 * Why this command must not go on, if so. After a failed delete, Pulumi 3.280 keeps a dependency of that resource only
 * if the program declared both resources or neither. Otherwise it deletes past a failed guard and corrupts the state.
 */
export function operationRefusal(): string | undefined {
  const operation = passiveOperation();
  if (operation?.name !== "destroy" || !operation.continuesOnError) return undefined;
  return (
    "Nothing was deleted. With both --run-program and --continue-on-error, Pulumi can delete what a failed guard " +
    "protects. Leave out one of them, as in `pulumi destroy --continue-on-error --run-program=false`."
  );
}
