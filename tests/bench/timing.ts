const ROUNDS = 3;

export async function secondsOf(action) {
  const start = performance.now();
  await action();
  return (performance.now() - start) / 1000;
}

/** Each figure's median over the rounds. A round takes all its figures, so a slow minute slows both sides of a ratio. */
export async function medians(round) {
  const rounds = [];
  for (let index = 0; index < ROUNDS; index++) {
    rounds.push(await round(index));
    console.error(`Round ${index + 1}:`, JSON.stringify(rounds[index]));
  }
  const median = (name) => rounds.map((figures) => figures[name]).sort((a, b) => a - b)[(ROUNDS - 1) / 2];
  return Object.fromEntries(Object.keys(rounds[0]).map((name) => [name, median(name)]));
}

function shown(amount, unit, digits = { s: 2, MiB: 0, "": 0 }[unit] ?? 1) {
  return `${amount.toFixed(digits)}${/^\w/.test(unit) ? " " : ""}${unit}`;
}

export function ratio(measure, amount, base, unit, atMost) {
  const result = `${(amount / base).toFixed(2)} (${shown(amount, unit)} against ${shown(base, unit)})`;
  return { measure, result, target: `at most ${atMost}`, met: amount / base <= atMost };
}

export function under(measure, amount, unit, limit) {
  return { measure, result: shown(amount, unit), target: `under ${shown(limit, unit, 0)}`, met: amount < limit };
}
