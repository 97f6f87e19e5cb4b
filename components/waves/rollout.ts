import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { messageOf } from "../input/invalid";
import type { KubeApi } from "../kubernetes/api";
import type { Management } from "../management/management";
import { type ComponentArgs, parseSettings } from "../run/component";
import { DeclarationWindow } from "../run/declaration-window";
import { failure, type WaitResult } from "../run/failure";
import { appliesChanges } from "../run/operation";
import { Conductor } from "./conductor";
import type { WaveMember } from "./member";
import { describePlan, inWaves } from "./plan";
import { rolloutSchema, type RolloutSettings, type rolloutShape, unknownClusters } from "./settings";

export interface RolloutArgs extends Readonly<z.input<z.ZodObject<typeof rolloutShape>>>, ComponentArgs {
  /** The cluster that runs the control planes. */
  readonly management: Management;
}

const MOST_NAMED = 20;

/**
 * Takes upgrades, and changes that roll nodes, through clusters in waves. Give it to each `HostedCluster` as `rollout`,
 * before any `await`. It is no resource, so adding or removing it changes nothing in the state.
 */
export class Rollout {
  private readonly settings: RolloutSettings;
  private readonly key: string;
  private readonly declarations = new DeclarationWindow("its Rollout");
  /** The clusters whose turn has not come, each with the function that ends its wait. */
  private readonly waiting = new Map<WaveMember, (turn: WaitResult) => void>();

  constructor({ management, configKey = "rollout", ...args }: RolloutArgs) {
    this.settings = parseSettings(rolloutSchema, args, configKey);
    this.key = configKey;
    void management.check(configKey, "its waves", async (report) => {
      const names = [...this.waiting.keys()].map(({ name }) => name);
      for (const { key, message } of unknownClusters(this.settings, names))
        report.error(`${configKey}.${key}`, message);
    });
    const api = management.inspect(configKey, "its clusters", async (live) => live.api);
    const waves = this.declarations.closed.then(() => inWaves([...this.waiting.keys()], this.settings.waves));
    management.summary?.addPlan(waves.then((all) => this.describe(all)));
    // If the checks fail, they are the run's error, and no cluster is written.
    management.checked().then(
      async () => this.conduct(management, await waves, await api),
      () => undefined,
    );
  }

  /** `HostedCluster` calls this. The result succeeds once that cluster's disruptive changes may be written. */
  async turnOf(member: WaveMember): Promise<WaitResult> {
    const turn = new Promise<WaitResult>((resolve) => this.waiting.set(member, resolve));
    return (await member.work).isDisruptive && appliesChanges() ? turn : { ok: true };
  }

  /** Throws if a cluster is declared after an `await`. */
  refuseLate(name: string): void {
    this.declarations.refuseLate(`The cluster ${name}`, "the waves are planned before any cluster is written");
  }

  private async describe(waves: readonly WaveMember[][]): Promise<string[]> {
    const known = waves.map((wave) => Promise.all(wave.map(async (member) => ({ ...(await member.work), member }))));
    return describePlan(await Promise.all(known), this.settings);
  }

  private async conduct(management: Management, waves: WaveMember[][], api: KubeApi | undefined): Promise<void> {
    if (!api || !appliesChanges()) return;
    const conductor = new Conductor({
      settings: this.settings,
      waves,
      management,
      api,
      release: (member) => {
        this.waiting.get(member)?.({ ok: true });
        this.waiting.delete(member);
      },
      announce: (news) => void pulumi.log.info(`${this.key}: ${news}`),
    });
    const reason = await conductor.run().catch(messageOf);
    if (reason) await this.halt(reason);
  }

  /**
   * Fails the turn of every cluster that still waits. Their resources are never registered, so the run must fail: after
   * a run that succeeds, the engine deletes whatever was not registered.
   */
  private async halt(reason: string): Promise<void> {
    const members = [...this.waiting.keys()];
    const work = await Promise.all(members.map((member) => member.work));
    const held = members.filter((_, index) => work[index]?.isDisruptive).map(({ name }) => name);
    const more = held.length > MOST_NAMED ? ` and ${held.length - MOST_NAMED} more` : "";
    const error = failure(
      `${this.key}: held back ${held.slice(0, MOST_NAMED).join(", ")}${more}, since ${reason.replace(/\.$/, "")}. ` +
        "Nothing was deleted. Mend that cluster, or move it to a later wave, and run `pulumi up` again.",
    );
    for (const end of this.waiting.values()) end({ ok: false, error });
  }
}
