import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import type { LivePool } from "../hypershift/node-pool-api";
import type { JsonObject } from "../input/json";
import type { Draft, FlagTable } from "./flags";

export interface PlatformConversion {
  /** The flags that only `create cluster` takes. An entry replaces the common flag of the same name. */
  readonly clusterFlags: FlagTable;
  /** The flags that `create cluster` and `create nodepool` both take. */
  readonly poolFlags: FlagTable;
  /** The variables that the CLI reads. A command is refused if the file sets one to a value that cannot be known. */
  readonly variables?: readonly string[];
  /** Runs after the flags: writes out the CLI's defaults where ours differ. May throw `Invalid`. */
  finish?(draft: Draft): void;
  /** Runs once, over all `create cluster` commands. It moves keys that a cluster does not share into that cluster. */
  reconcile?(drafts: readonly Draft[]): void;
}

/** A live cluster that `adopt` is writing into a stack file. Fields that no key covers end up in `overrides`. */
export interface Adoption {
  readonly live: LiveCluster;
  readonly stack: JsonObject;
  readonly cluster: JsonObject;
  note(message: string): void;
}

export const ANY_VALUE = Symbol("any value");

export interface PlatformAdoption {
  /** Adds to `stack` and `cluster` what the platform's key table cannot read from the spec. */
  cluster(adoption: Adoption): void;
  /** Corrects the keys that the table has read for one pool. */
  pool?(keys: JsonObject, adoption: Adoption, live: LivePool): void;
  /**
   * The fields that the API server or the operator fills in when a spec leaves them out, by their path below `spec`.
   * They need no override. Each has the value that it then gets, or `ANY_VALUE`.
   */
  readonly writtenBack?: Readonly<Record<string, unknown>>;
  /** Dummy values for keys that only the user can give, so that `adopt` can compute the specs. Never printed. */
  readonly placeholders?: JsonObject;
}

/** All that `convert` and `adopt` know of a platform. */
export interface CliPlatform {
  readonly convert: PlatformConversion;
  readonly adopt: PlatformAdoption;
}

/** A generated stack file: its keys without their prefix, and notes for the user. */
export interface WrittenStack {
  readonly config: JsonObject;
  readonly notes: readonly string[];
}

export interface FileConversion {
  accepts(text: string): boolean;
  /** `title` is what messages call the file. */
  convert(text: string, title: string): WrittenStack;
}
