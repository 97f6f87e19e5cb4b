import type { ChangeRule, Effect } from "../components/changes/rule";
import { CLUSTER_KEYS } from "../components/hosted-cluster/spec-keys";
import { POOL_KEYS } from "../components/node-pool/spec-keys";
import { type PlatformName, platformNamed } from "../platforms";
import { byPlatform, table, tableRow } from "./keys";

const EFFECTS: Record<Effect, string> = {
  refused: "refused",
  rolls: "rolls nodes",
  machines: "rolls nodes; under `InPlace`, reaches new nodes only",
  newNodes: "reaches new nodes only",
};

function rows(platform: PlatformName, level: "cluster" | "pool"): string[] {
  const common = level === "cluster" ? CLUSTER_KEYS : POOL_KEYS;
  const own = platformNamed(platform).schema()[level].keys;
  const rules = [...common.rules, ...own.rules];
  const namesOf = ({ key, otherKeys = [] }: ChangeRule): string[] => [key, ...otherKeys];
  const others = { ...common.otherChanges, ...own.otherChanges };
  const ruleRows = rules.map((rule) =>
    tableRow(
      namesOf(rule)
        .map((name) => `\`${name}\``)
        .join(", "),
      (rule.ignoredInPlace ? "rolls nodes; under `InPlace`, has no effect" : EFFECTS[rule.effect]) +
        (rule.reason ? `: ${rule.reason}` : ""),
    ),
  );
  const otherRows = Object.entries(others).map(([key, effect]) => tableRow(`\`${key}\``, effect));
  return [...new Set(ruleRows), ...otherRows];
}

export function changeTable(): string {
  return (["cluster", "pool"] as const)
    .flatMap((level) =>
      byPlatform((platform) => rows(platform, level)).map(
        ([title, found]) => `## ${title}: a ${level}'s keys\n\n${table(["Key", "A change is"], found)}`,
      ),
    )
    .join("\n\n");
}
