import { Invalid, show } from "../input/invalid";
import { durationSeconds } from "../input/units";

// What `ParseStandard` of robfig/cron accepts. Velero's schedule controller parses with it.

interface CronField {
  readonly name: string;
  readonly least: number;
  readonly most: number;
  /** Words that stand for the numbers from `least` on. */
  readonly words?: readonly string[];
}

const FIELDS: readonly CronField[] = [
  { name: "minute", least: 0, most: 59 },
  { name: "hour", least: 0, most: 23 },
  { name: "day of the month", least: 1, most: 31 },
  { name: "month", least: 1, most: 12, words: "jan feb mar apr may jun jul aug sep oct nov dec".split(" ") },
  { name: "day of the week", least: 0, most: 6, words: "sun mon tue wed thu fri sat".split(" ") },
];

const SHORTHAND = /^@(yearly|annually|monthly|weekly|daily|midnight|hourly)$/;

function isRange(range: string, { least, most, words = [] }: CronField): boolean {
  const parts = /^(?:[*?]|(\w+)(?:-(\w+))?)(?:\/0*[1-9]\d*)?$/.exec(range);
  if (!parts) return false;
  const numberOf = (word: string): number =>
    /^\d+$/.test(word) ? Number(word) : words.indexOf(word.toLowerCase()) + least;
  const [, first = `${least}`, last = first] = parts;
  return least <= numberOf(first) && numberOf(first) <= numberOf(last) && numberOf(last) <= most;
}

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

function problemOf(words: readonly string[]): string | undefined {
  const [first = "", ...rest] = words;
  const zone = /^(?:CRON_)?TZ=(.*)$/.exec(first)?.[1];
  if (zone !== undefined) return isTimeZone(zone) ? problemOf(rest) : `${show(zone)} is not a time zone`;
  if (SHORTHAND.test(words.join(" "))) return undefined;
  if (first === "@every" && rest.length === 1)
    return durationSeconds(rest.join()) >= 60 ? undefined : "Velero looks at a schedule only once a minute";
  if (words.length !== FIELDS.length) return "it needs five fields: minute, hour, day, month and day of the week";
  const wrong = FIELDS.find((field, at) => !words[at]?.split(",").every((range) => isRange(range, field)));
  return wrong && `its ${wrong.name} must be within ${wrong.least}-${wrong.most}`;
}

/** A cron expression, with single spaces. */
export function normalizeCron(input: string): string {
  const words = input.trim().split(/\s+/);
  const problem = problemOf(words);
  if (problem)
    throw new Invalid(`${show(input)} is not a schedule: ${problem}. Write one such as "0 */6 * * *", or none.`);
  return words.join(" ");
}
