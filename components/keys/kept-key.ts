import * as pulumi from "@pulumi/pulumi";
import type { Snapshot } from "../kubernetes/snapshot";
import type { Management } from "../management/management";
import { failure, type WaitResult } from "../run/failure";
import { hasStatus } from "../run/http";
import { secretMemory } from "../run/memory";
import { UNKNOWN } from "../run/unknown";
import { resolveInputs, unknownInPreview } from "../run/values";
import type { Entries } from "./kinds";
import { findKey, type KeyPlace, type LiveKey, type LostKey } from "./live-key";
import { lostKeyMessage } from "./lost-key";

export interface KeptKeyArgs extends KeyPlace {
  readonly management: Management;
  /** The key in the stack file that messages name. */
  readonly key: string;
  /** The resource that generates a new key, which is `generated`. Every run declares it, even if that key is unused. */
  readonly generator: pulumi.Resource;
  readonly generated: pulumi.Input<Entries>;
  /** The restore of the cluster. If this run has one, the key is looked for again after it. */
  readonly restored?: Promise<WaitResult<Snapshot>>;
}

interface Choice {
  readonly memory: pulumi.Resource;
  /** Absent if a preview cannot know the entries yet. */
  readonly entries: Entries | undefined;
}

/**
 * Chooses a cluster's etcd, SSH or signing key, as a secret output. The key in the live Secret comes first. If the
 * cluster's Secret is gone, the state's copy is used, and without one the run fails. A key not yet in use is generated.
 */
export function keptKey(name: string, args: KeptKeyArgs, parent: pulumi.Resource): pulumi.Output<Entries | undefined> {
  const { management, key, kind, generator } = args;
  const found = management.inspect(key, `its ${kind.label}`, (live) =>
    findKey(live, args).catch((error: unknown) => {
      // Only a preview may go on without seeing the key, since it writes nothing.
      throw hasStatus(error, 403) && !pulumi.runtime.isDryRun() ? new Error("this identity may not read it.") : error;
    }),
  );
  const choice = management.checked().then(async () => {
    const restored = await args.restored;
    if (restored?.ok === false) throw restored.error;
    return choose(`${name}-memory`, args, await (restored?.seen ? findKey(restored.seen, args) : found), parent);
  });
  // The output depends on the same two resources wherever the key came from. If a dependency that the state has were
  // missing from a run, `pulumi up --target` would register that resource twice.
  const sources = [generator.urn, pulumi.output(choice.then(({ memory }) => memory.urn))];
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

  const fresh = await resolveInputs(args.generated);
  // A generator that `--target` leaves out gives empty outputs.
  const generated = fresh !== UNKNOWN && kind.entries.every((entry) => fresh?.[entry]) ? fresh : undefined;
  if (live?.state !== "lost") {
    const { memory, value } = secretMemory(name, { unlessStored: generated }, opts);
    return { memory, entries: (await value) ?? generated };
  }

  // After adoption or lost state, the cluster may never have used the generated key. So that key is trusted only if it
  // matches the control plane's copy.
  if (generated && live.copy && generated[kind.copy.of] === live.copy) return store(generated);
  const { memory, value } = secretMemory<Entries>(name, {}, opts);
  const remembered = await value;
  if (!remembered || !agreesWithCopy(remembered, args, live)) throw failure(`${key}: ${lostKeyMessage(args, live)}`);
  return { memory, entries: remembered };
}

/** The state has the key as of the last `up`. The control plane's copy shows whether it was changed by hand since. */
function agreesWithCopy(entries: Entries, { kind }: KeyPlace, { copy }: LostKey): boolean {
  return copy === undefined || entries[kind.copy.of] === copy;
}
