import type { z } from "zod";
import type { ChangeRule } from "../components/changes/rule";
import type { Concern } from "../components/input/concerns";
import type { JsonObject } from "../components/input/json";
import type { StackContext } from "./run-mode";

/** A platform's part of the program. Reading `schema` loads neither Pulumi nor a cloud's SDK. */
export interface PlatformStack<Config = unknown> {
  readonly schema: z.ZodType<Config>;
  /** The platform's rows of the table of changes. */
  readonly changeRules: { readonly cluster: readonly ChangeRule[]; readonly pool: readonly ChangeRule[] };
  /** What a change does to the keys that are in no spec. The platform's own checks judge those. */
  readonly otherChanges?: Partial<Record<"cluster" | "pool", Readonly<Record<string, string>>>>;
  /** All concerns about a valid config, with their whole keys. */
  concerns(config: Config): Concern[];
  /** Declares the resources, and gives the stack's outputs. */
  build(config: Config, context: StackContext): JsonObject;
}

/** Loaded on demand, so that a stack pays only for its own platform. */
export const PLATFORMS = {
  azure: (): PlatformStack => (require("../platforms/azure/stack/schema") as typeof import("../platforms/azure/stack/schema")).azure,
  openstack: (): PlatformStack => (require("../platforms/openstack/stack/schema") as typeof import("../platforms/openstack/stack/schema")).openstack,
  agent: (): PlatformStack => (require("../platforms/agent/stack/schema") as typeof import("../platforms/agent/stack/schema")).agent,
  libvirt: (): PlatformStack => (require("../platforms/libvirt/stack/schema") as typeof import("../platforms/libvirt/stack/schema")).libvirt,
};

export type PlatformName = keyof typeof PLATFORMS;

export const PLATFORM_NAMES = Object.keys(PLATFORMS) as PlatformName[];
