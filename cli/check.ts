import { basename } from "node:path";
import type { Concern } from "../components/input/concerns";
import { Invalid, listProblems, type Problem } from "../components/input/invalid";
import { valueAt } from "../components/input/json";
import { stackConcerns } from "../stacks/concerns";
import { atItsSource } from "../stacks/config/cluster-defaults";
import { readStackFile } from "../stacks/config/stack-file";

const RUNS_ALREADY =
  "`check` cannot see what exists, so it judges every cluster as new. For one that already runs with such a value, " +
  "`pulumi up` only warns, and so does `check --deployed`.";

/** The concerns that count as errors offline, where every cluster is taken to be new unless it is adopted. */
export function refusedOffline(concerns: readonly Concern[], config: unknown): Concern[] {
  const isAdopted = (key: string): boolean => valueAt(config, `${key.split(".", 2).join(".")}.adopt`) === true;
  return concerns.filter(({ key, refusedIfNew }) => refusedIfNew && !isAdopted(key));
}

export function check(file: string, { deployed = false }: { deployed?: boolean } = {}): void {
  const { warnings, strayKeys, platform, config, values } = readStackFile(file);
  if (strayKeys.length > 0 && !deployed) throw new Invalid(listProblems(`${basename(file)} has`, strayKeys));
  const concerns = stackConcerns(platform, config);
  const refused = deployed ? [] : refusedOffline(concerns, config);
  const asWritten = (list: Concern[]): Problem[] => list.map((concern) => atItsSource(concern, values));
  const lines = [...strayKeys, ...warnings, ...asWritten(concerns.filter((concern) => !refused.includes(concern)))].map(
    ({ key, message }) => `warning: ${key}: ${message}`,
  );
  for (const line of new Set(lines)) console.error(line);
  if (refused.length > 0)
    throw new Invalid(`${listProblems(`${basename(file)} has`, asWritten(refused))}\n${RUNS_ALREADY}`);
  console.log(`${file} is valid.`);
}
