import type { Architecture } from "../../components/node-pool/settings";
import { ARCHITECTURE_LABEL, HOST_LABEL, POOL_LABEL, SPELLINGS } from "./kinds";
import type { Selector } from "./settings";

/** The default selector includes the architecture, because a pool would otherwise take an Agent of any architecture. */
export function usualSelector(pool: string, arch: Architecture, hasHosts: boolean): Selector {
  const matchLabels = { [ARCHITECTURE_LABEL]: SPELLINGS[arch].host };
  return hasHosts
    ? { matchLabels: { ...matchLabels, [POOL_LABEL]: pool } }
    : { matchLabels, matchExpressions: [{ key: HOST_LABEL, operator: "DoesNotExist" }] };
}

export function selects(selector: Selector | "none", labels: Record<string, string> = {}): boolean {
  if (selector === "none") return true;
  const { matchLabels = {}, matchExpressions = [] } = selector;
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key, operator, values = [] }) => {
      const holds = operator.endsWith("In") ? values.some((value) => value === labels[key]) : key in labels;
      return holds === (operator === "In" || operator === "Exists");
    })
  );
}
