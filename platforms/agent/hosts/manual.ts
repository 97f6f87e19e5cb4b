import { parseSettings } from "../../../components/run/component";
import { mac as macField } from "../settings";
import type { HostBoot } from "./boot";

export interface ManualBootArgs {
  /** The MAC of one of its interfaces, by which its Agent is known. */
  readonly mac: string;
}

/** The user boots the ISO. The run says which, and waits. */
export function manualBoot(args: ManualBootArgs): HostBoot {
  const mac = parseSettings(macField, args.mac, "manualBoot.mac");
  return {
    method: "manual",
    mac,
    start: ({ infraEnv, hostname }) => ({
      mac: Promise.resolve({ ok: true, seen: mac }),
      resources: Promise.resolve([]),
      hint: `boot it from the ISO of the InfraEnv ${infraEnv.name}`,
      instruction: `Boot the host ${hostname} (${mac}) from the ${infraEnv.arch} ISO. This prints its URL:\n${infraEnv.urlCommand}`,
    }),
  };
}
