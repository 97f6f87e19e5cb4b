import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import type { JsonObject } from "../input/json";
import type { Draft, FlagTable } from "./flags";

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
  readonly live: LiveCluster;
  readonly stack: JsonObject;
  readonly cluster: JsonObject;
  note(message: string): void;
}

export interface PlatformAdoption {
  /** Adds to `stack` and `cluster` what the platform's key table cannot read from the spec. */
  cluster(adoption: Adoption): void;
  /** Corrects the keys that the table has read for one pool. */
  pool?(keys: JsonObject, adoption: Adoption): void;
  /** Merged over the stack while its objects are worked out, in place of what only the user can give. Never printed. */
  readonly placeholders?: JsonObject;
}

/** All that `convert` and `adopt` know of a platform. */
export interface CliPlatform {
  readonly convert: PlatformConversion;
  readonly adopt: PlatformAdoption;
}

/** A stack file being written: its keys without their prefix, and what its reader should know. */
export interface WrittenStack {
  readonly config: JsonObject;
  readonly notes: readonly string[];
}

export interface FileConversion {
  accepts(text: string): boolean;
  /** `title` is what messages call the file. */
  convert(text: string, title: string): WrittenStack;
}
