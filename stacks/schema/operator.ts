import { oneOf } from "../../components/input/fields";
import { optional, section, type Section, withDefault } from "../../components/input/schema";
import { mceSchema } from "../../components/mce/settings";
import { validateOperator, operatorShape } from "../../components/operator/settings";
import type { OperatorSource } from "../../components/platform/config";

const source = oneOf(["cli", "manifests", "mce", "existing"]);

const SOURCES =
  "Where the operator comes from: `hypershift install render`, a file rendered earlier, the multicluster engine, or nowhere because it runs already.";

const shape = {
  ...operatorShape,
  source: withDefault(source, "cli", SOURCES),
  extraArgs: operatorShape.extraArgs.describe(
    "With `cli` or `mce`: more flags for the installation. Put no secret here.",
  ),
  mce: optional(mceSchema, "With `mce`: the engine's settings."),
};

/** MCE chooses these settings itself. */
const UNUSED_WITH_MCE = ["image", "file", "namespace", "platforms", "pullSecret"] as const;

/** A stack's `management.operator`: the operator's own settings, and MCE as one more source. */
export function operatorConfigSchema(usualSource: OperatorSource): Section<typeof shape> {
  return section(
    { ...shape, source: withDefault(source, usualSource, SOURCES) },
    validateOperator,
    (settings, validator) => {
      if (!validator.valid("source")) return;
      const unused = settings.source === "mce" ? UNUSED_WITH_MCE : (["mce"] as const);
      for (const key of unused.filter((name) => settings[name] !== undefined)) {
        validator.refuse(key, `has no effect with \`source: ${settings.source}\`. Remove it, or change the source.`);
      }
    },
  );
}
