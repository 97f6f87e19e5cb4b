import type { Report } from "../../../components/run/scope";

export interface Named {
  readonly id: string;
  readonly name: string;
}

const MOST_CHOICES = 20;

/** The id of the one thing that has this name or id. Otherwise it reports at `key`, with what there is. */
export function idOf(things: readonly Named[], wanted: string, key: string, report: Report): string | undefined {
  const matches = things.filter(({ id, name }) => name === wanted || id === wanted);
  if (matches.length === 1) return matches[0]?.id;
  const choices = matches.length > 0 ? matches.map(({ id }) => id) : things.map(({ name }) => name);
  const fix = choices.length > 0 ? `Set one of ${choices.slice(0, MOST_CHOICES).join(", ")}.` : "Create it first.";
  report.error(key, `${matches.length > 0 ? "several have" : "nothing there has"} the name "${wanted}". ${fix}`);
  return undefined;
}
