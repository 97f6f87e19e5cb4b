import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { AGENT } from "../../../platforms/agent/kinds";
import { installCrds, upstreamCrds } from "../../../sandbox/agent/crds";
import { bastionRoot, eventLog } from "../../../sandbox/agent/machines";
import { BUILT_IN_KINDS } from "../../../sandbox/agent/platform";
import { reference } from "../../support/reference";
import { startBastion } from "./bastion";
import { startBind } from "./bind";
import { useSite } from "./site";
import { secure } from "./stack";

/** HyperShift's own kinds are not among them, since the engine takes their CRDs with it. */
export const AGENT_KINDS =
  "namespaces,secrets,configmaps,roles,subscriptions,operatorgroups,multiclusterengines," +
  "agentserviceconfigs,infraenvs,nmstateconfigs,agents,baremetalhosts";

/** A sandbox whose engine installs upstream's CRDs, with a real bind9 that hosts must resolve in and a real sshd. */
export function useAgentSite(name) {
  const site = useSite(name);
  const lab = {
    site,
    /** Replaces the simulator's faults. */
    simulate: (faults) => site.simulate({ "dns.server": `127.0.0.1:${lab.bind.port}`, ...faults }),
    /** Leads a stack's config to the two servers, and makes a stuck wait fail soon. */
    connect(config) {
      config.dns = lab.bind.config(secure);
      config.timeouts = { operator: "2m", controlPlane: "1m", hosts: "45s", nodes: "45s", version: "1m", grace: "5s" };
      const { privateKey, ...access } = lab.bastion.config;
      if (config.agent?.bastion) Object.assign(config.agent.bastion, access, { privateKey: secure(privateKey) });
    },
    /** What has happened to the machines, as lines of `<event> <MAC>`. */
    events: () =>
      existsSync(eventLog(site.layout)) ? readFileSync(eventLog(site.layout), "utf8").trim().split("\n") : [],
    /** The Agents, by their node's name or else their own. */
    agents: async () =>
      Object.fromEntries(
        (await site.api.list(AGENT)).map((agent) => [agent.spec.hostname ?? agent.metadata.name, agent]),
      ),
    get: (...args) => JSON.parse(site.kubectl(["get", ...args, "--output", "json"])),
  };
  before(async () => {
    symlinkSync(reference("agent", "crds"), upstreamCrds(site.layout));
    symlinkSync(reference("hypershift", "released"), site.layout.path("hypershift-crds"));
    await installCrds(site.api, site.layout, BUILT_IN_KINDS);
    lab.bind = await startBind("example.com");
    lab.bastion = await startBastion(bastionRoot(site.layout));
    await lab.simulate({});
  });
  after(() => Promise.all([lab.bind?.stop(), lab.bastion?.stop()]));
  return lab;
}

export function macOf(agent) {
  return agent.status.inventory.interfaces[1].macAddress.toLowerCase();
}
