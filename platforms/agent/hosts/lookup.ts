import type { Report } from "../../../components/run/scope";

export interface Named {
  readonly id: string;
  readonly name: string;
}

const MOST_CHOICES = 20;

/** Returns the id of the only item with this name or id. Otherwise it reports an error that lists the choices. */
export function idOf(things: readonly Named[], wanted: string, key: string, report: Report): string | undefined {
  const matches = things.filter(({ id, name }) => name === wanted || id === wanted);
  if (matches.length === 1) return matches[0]?.id;
  const choices = matches.length > 0 ? matches.map(({ id }) => id) : things.map(({ name }) => name);
  const fix = choices.length > 0 ? `Set one of ${choices.slice(0, MOST_CHOICES).join(", ")}.` : "Create it first.";
  report.error(key, `${matches.length > 0 ? "several have" : "nothing there has"} the name "${wanted}". ${fix}`);
  return undefined;
}
