import { setTimeout as sleep } from "node:timers/promises";

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 10_000;

/** Calls `obstacle` with growing pauses until it returns nothing. If time runs out, returns the last obstacle. */
export async function poll(seconds: number, obstacle: () => Promise<string | undefined>): Promise<string | undefined> {
  const deadline = Date.now() + seconds * 1000;
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)) {
    const found = await obstacle();
    if (!found || Date.now() >= deadline) return found || undefined;
    await sleep(Math.min(pause, deadline - Date.now()));
  }
}
