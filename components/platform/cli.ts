import type { JsonObject } from "../input/json";
import type { KubeObject } from "../kubernetes/objects";
import type { FlagTable, FlagValue } from "./flags";

/** What one `create` command becomes. Flags and platforms write stack keys into it. */
export interface Draft {
  readonly program: "hcp" | "hypershift";
  readonly creates: "cluster" | "nodepool";
  /** The cluster's name and namespace. */
  readonly name: string;
  readonly namespace: string;
  /** The flags that were given, by name. */
  readonly flags: ReadonlyMap<string, FlagValue>;
  /** The variables that the file has set for this command. */
  readonly variables: ReadonlyMap<string, string>;
  /** Keys of the stack. Commands that give one key two values are refused. */
  readonly stack: JsonObject;
  readonly cluster: JsonObject;
  readonly pool: JsonObject;
  /** The pools that the command makes, by object name: `pool`, or none. `finish` may replace them. */
  readonly pools: Map<string, JsonObject>;
  note(message: string): void;
}

export interface PlatformConversion {
  /** The flags of `create cluster` alone. An entry replaces the common one of its name. */
  readonly clusterFlags: FlagTable;
  /** The flags that `create cluster` and `create nodepool` both take. */
  readonly poolFlags: FlagTable;
  /** Runs after the flags: writes out the CLI's defaults where ours differ. May throw `Invalid`. */
  finish?(draft: Draft): void;
  /** Runs once, on all `create cluster` commands: moves into a cluster what it does not share with its stack. */
  reconcile?(drafts: readonly Draft[]): void;
}

/** A live cluster on its way into a stack file. What the keys leave out of a spec goes to `overrides` by itself. */
export interface Adoption {
  readonly live: KubeObject;
  readonly stack: JsonObject;
  readonly cluster: JsonObject;
  /** Marks an object that the cluster refers to as supplied. Does nothing without a name. */
  supply(role: string, name: unknown): void;
  note(message: string): void;
}

export interface PlatformAdoption {
  /** Its `spec.platform.type`. */
  readonly type: string;
  /** Writes the platform's keys into `stack` and `cluster`. */
  cluster(adoption: Adoption): void;
  /** The platform's keys of one pool. */
  pool(live: KubeObject, adoption: Adoption): JsonObject;
  /** Merged over the stack while its objects are worked out, in place of what only the user can give. Never printed. */
  readonly placeholders?: JsonObject;
}

/** All that `convert` and `adopt` know of a platform. */
export interface CliPlatform {
  readonly convert: PlatformConversion;
  readonly adopt: PlatformAdoption;
}
