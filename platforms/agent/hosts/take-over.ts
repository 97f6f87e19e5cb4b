import { clusterRef } from "../../../components/hosted-cluster/claim-problems";
import { type Agent, hasMac } from "../agents";
import { AGENT } from "../kinds";
import type { BootRequest } from "./boot";

/**
 * When a stack takes a cluster over, every reboot step runs again and skips only machines that have an Agent. This
 * refuses an existing machine without one, which may be a node whose Agent somebody deleted. `mac` is the machine's
 * MAC, if the machine exists.
 */
export function checkNoReboot({ management, infraEnv, key }: BootRequest, mac: Promise<string | undefined>): void {
  const { claim, namespace } = infraEnv.agentNamespace;
  if (!claim) return;
  void management.inspect(key, "whether it would be rebooted", async (live, report) => {
    const [known, isInState] = await Promise.all([mac, claim.isInState]);
    if (!known || isInState !== false || !(await live.find(clusterRef(claim.settings)))) return;
    if ((await live.list<Agent>({ ...AGENT, namespace })).some((agent) => hasMac(agent, known))) return;
    report.error(
      key,
      "its machine exists and has no Agent, so taking it over would reboot it. Leave the host out of this run. Adding it in a later one reboots it.",
    );
  });
}
