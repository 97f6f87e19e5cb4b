import { parseSettings } from "../../../components/run/component";
import { mac as macField } from "../settings";
import type { HostBoot } from "./boot";

export interface ManualBootArgs {
  /** The MAC of one of the host's interfaces. It identifies the host's Agent. */
  readonly mac: string;
}

/** The user boots the host by hand. The run says which ISO to boot, and waits for the host's Agent. */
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
