import { clusterRef } from "../../../components/hosted-cluster/claim-problems";
import { type Agent, hasMac } from "../agents";
import { AGENT } from "../kinds";
import type { BootRequest } from "./boot";

/**
 * In a state that takes a cluster over, each reboot step runs again, and spares only a machine that has an Agent. One
 * without may still be a node whose Agent somebody deleted. `mac` is that of the machine, if it exists.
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
