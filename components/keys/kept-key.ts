import * as pulumi from "@pulumi/pulumi";
import type { Management } from "../management/management";
import { failure } from "../run/failure";
import { hasStatus } from "../run/http";
import { secretMemory } from "../run/memory";
import { UNKNOWN } from "../run/unknown";
import { resolveInputs, unknownInPreview } from "../run/values";
import type { Entries } from "./kinds";
import { findKey, type KeyPlace, type LiveKey, type LostKey } from "./live-key";
import { lostKeyMessage } from "./lost-key";

export interface KeptKeyArgs extends KeyPlace {
  readonly management: Management;
  /** The key that messages name. */
  readonly key: string;
  /** The resource that draws a new key, and that key. It is made in every run, whether or not its key is used. */
  readonly generator: pulumi.Resource;
  readonly generated: pulumi.Input<Entries>;
}

interface Choice {
  readonly memory: pulumi.Resource;
  /** Absent where a preview cannot know them. */
  readonly entries: Entries | undefined;
}

/**
 * The key of a cluster: the one in its Secret; else, if the cluster uses one, the state's copy of that; else a new one.
 * The output is secret. It fails the run if the cluster's key is nowhere to be had.
 */
export function keptKey(name: string, args: KeptKeyArgs, parent: pulumi.Resource): pulumi.Output<Entries | undefined> {
  const { management, key, kind, generator } = args;
  const found = management.inspect(key, `its ${kind.label}`, (live) =>
    findKey(live, args).catch((error: unknown) => {
      // Only a preview may go on without seeing the key, since it writes nothing.
      throw hasStatus(error, 403) && !pulumi.runtime.isDryRun() ? new Error("this identity may not read it.") : error;
    }),
  );
  const choice = management.checked().then(async () => choose(`${name}-memory`, args, await found, parent));
  // What uses the key depends on the same two resources wherever the key came from. If a dependency that the state
  // has were missing from a run, `pulumi up --target` would register that resource twice.
  const sources = [generator.urn, pulumi.output(choice).apply(({ memory }) => memory.urn)];
  const value = unknownInPreview(choice.then(({ entries }) => entries));
  return pulumi.secret(pulumi.all([value, sources]).apply(([entries]) => entries));
}

async function choose(
  name: string,
  args: KeptKeyArgs,
  live: LiveKey | undefined,
  parent: pulumi.Resource,
): Promise<Choice> {
  const { key, kind, generator } = args;
  const opts = { parent, dependsOn: generator };
  const store = (entries: Entries): Choice => ({
    entries,
    memory: secretMemory(name, { store: entries }, opts).memory,
  });
  if (live?.state === "present") return store(live.entries);

  const drawn = await resolveInputs(args.generated);
  // A generator that `--target` leaves out gives empty outputs.
  const generated = drawn !== UNKNOWN && kind.entries.every((entry) => drawn?.[entry]) ? drawn : undefined;
  if (live?.state !== "lost") {
    const { memory, value } = secretMemory(name, { unlessStored: generated }, opts);
    return { memory, entries: (await value) ?? generated };
  }

  // A generated key may never have been in use, as after adoption or lost state, so only the copy can vouch for it.
  if (generated && live.copy && generated[kind.copy.of] === live.copy) return store(generated);
  const { memory, value } = secretMemory<Entries>(name, {}, opts);
  const remembered = await value;
  if (!remembered || !agreesWithCopy(remembered, args, live)) throw failure(`${key}: ${lostKeyMessage(args, live)}`);
  return { memory, entries: remembered };
}

/** What is remembered was in the Secret at the last `up`. The copy shows whether it was changed by hand since. */
function agreesWithCopy(entries: Entries, { kind }: KeyPlace, { copy }: LostKey): boolean {
  return copy === undefined || entries[kind.copy.of] === copy;
}
