import { json } from "node:stream/consumers";
import { messageOf } from "../components/input/invalid";
import type { StepAction } from "../components/run/step-definition";
import { STEPS } from "./steps";

async function main(action: StepAction): Promise<void> {
  const { step, args } = (await json(process.stdin)) as { step: string; args: never };
  const run = STEPS[step]?.load()[action];
  if (!run)
    throw new Error(
      `This release has no step "${step}" to ${action}. Use the release that wrote the stack, or a later one.`,
    );
  const result = await run(args);
  if (result !== undefined) console.log(JSON.stringify(result));
}

main(process.argv[1] as StepAction).catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
