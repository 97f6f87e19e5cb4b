import { stackFile } from "./stacks";
import { deepMerge } from "../../components/input/json";

export const SUBSCRIPTION = "5a4db0c5-0000-4000-8000-00000000000a";

export const networkId = (path, group = "net") =>
  `/subscriptions/${SUBSCRIPTION}/resourceGroups/${group}/providers/Microsoft.Network/${path}`;

const SMALLEST = {
  platform: "azure",
  azure: { subscriptionID: SUBSCRIPTION, tenantID: SUBSCRIPTION, location: "eastus", dnsZoneResourceGroup: "dns" },
};

/** The path of a small Azure stack file, with `changes` merged over it and `files` beside it. */
export function azureStackFile(changes = {}, files = {}) {
  const merged = deepMerge(SMALLEST, changes);
  const { web = {}, ...others } = changes.clusters ?? {};
  const nodePools = { ...web?.nodePools, general: { ...web?.nodePools?.general, flavor: null } };
  return stackFile({ ...merged, openstack: null, clusters: { web: { ...web, nodePools }, ...others } }, files);
}
