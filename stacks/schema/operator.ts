import type { z } from "zod";
import { oneOf } from "../../components/input/fields";
import { optional, type Section, section, withDefault } from "../../components/input/schema";
import { engineSchema } from "../../components/mce/settings";
import { operatorRules, operatorShape } from "../../components/operator/settings";

const source = oneOf(["cli", "manifests", "mce", "existing"]);

export type OperatorSource = z.output<typeof source>;

const SOURCES =
  "Where the operator comes from: `hypershift install render`, a file rendered earlier, the multicluster engine, or nowhere because it runs already.";

const shape = {
  ...operatorShape,
  source: withDefault(source, "cli", SOURCES),
  extraArgs: operatorShape.extraArgs.describe(
    "With `cli` or `mce`: more flags for the installation. Put no secret here.",
  ),
  mce: optional(engineSchema, "With `mce`: the engine's settings."),
};

/** The engine chooses these itself. */
const UNUSED_WITH_ENGINE = ["image", "file", "namespace", "platforms", "pullSecret"] as const;

/** A stack's `management.operator`: the operator's own settings, and the engine as one more source. */
export function operatorConfigSchema(usualSource: OperatorSource): Section<typeof shape> {
  return section({ ...shape, source: withDefault(source, usualSource, SOURCES) }, operatorRules, (settings, rules) => {
    if (!rules.valid("source")) return;
    const unused = settings.source === "mce" ? UNUSED_WITH_ENGINE : (["mce"] as const);
    for (const key of unused.filter((name) => settings[name] !== undefined)) {
      rules.refuse(key, `has no effect with \`source: ${settings.source}\`. Remove it, or change the source.`);
    }
  });
}
