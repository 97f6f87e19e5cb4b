import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { resolvePath, useInputFolder } from "../components/input/files";
import { Invalid, listProblems } from "../components/input/invalid";
import type { JsonObject } from "../components/input/json";
import { ManagementCluster } from "../components/management/management-cluster";
import type { Platform } from "../components/platform/platform";
import { engineArguments, flagValue } from "../components/run/engine-arguments";
import { failure } from "../components/run/failure";
import { operationRefusal, passiveOperation } from "../components/run/operation";
import { Preflight } from "../components/run/scope";
import { shortenStackTraces } from "../components/run/stack-traces";
import { misplacedSecrets } from "./config/secrets";
import { projectSetting, readStackText } from "./config/stack-file";
import { strayKeys } from "./config/stray-keys";
import { CONFIG_PREFIX, validateStack } from "./config/validate";
import { declareFleet } from "./declare-fleet";

/** Pulumi hands over every value as text, and a map or a list as JSON. A pull secret is JSON too, but stays text. */
function configValues(): JsonObject {
  const own = Object.entries(pulumi.runtime.allConfig()).filter(([key]) => key.startsWith(CONFIG_PREFIX));
  return Object.fromEntries(
    own.map(([qualified, text]) => {
      const key = qualified.slice(CONFIG_PREFIX.length);
      try {
        return [key, key !== "pullSecret" && /^[[{]/.test(text) ? JSON.parse(text) : text];
      } catch {
        return [key, text];
      }
    }),
  );
}

// The SDK exports this function, but leaves it out of its typings.
const { isConfigSecret } = pulumi.runtime as unknown as { isConfigSecret(key: string): boolean };

/**
 * The stack file that the engine read. A path after `--config-file` is tried from the project's folder, where most runs
 * start.
 */
function configFile(): string {
  const named = flagValue("config-file", engineArguments(pulumi.getProject(), pulumi.getStack()), process.env);
  const isFile = named && statSync(named, { throwIfNoEntry: false })?.isFile();
  return isFile ? resolve(named) : resolvePath(`Pulumi.${pulumi.getStack()}.yaml`);
}

/** Reads the stack file for what the config's values do not show: which were secret, and which keys Pulumi ignored. */
function checkSources(platform: Platform, given: JsonObject, title: string): void {
  const file = configFile();
  const { values: inFile = {}, outside = [] } = existsSync(file) ? readStackText(file, pulumi.getProject()) : {};
  const secretKeys = Object.keys(given).filter((key) => isConfigSecret(CONFIG_PREFIX + key));
  const { certain, possible } = misplacedSecrets(platform, { given, inFile, secretKeys });
  const strays = strayKeys(platform, { inConfig: Object.keys(pulumi.runtime.allConfig()), outside });
  // A stray `clusters` is an error, since the run would delete every cluster. Any other stray key is only a warning,
  // since the stack may long have run without it.
  const refused = [...certain, ...strays.filter(({ meant }) => meant === "clusters")];
  if (refused.length > 0) throw new Invalid(listProblems(`${title} has`, refused));
  for (const { key, message } of [...possible, ...strays]) void pulumi.log.warn(`${key}: ${message}`);
}

/** The whole Pulumi program: builds what the stack's `hypershift:` keys describe, and gives its outputs. */
export async function program(): Promise<JsonObject> {
  shortenStackTraces();
  const [operation, refusal] = [passiveOperation(), operationRefusal()];
  if (refusal) throw failure(refusal);
  // With nothing declared, `destroy --run-program` works from the state alone, exactly as a plain one does. A partial
  // destroy needs the program, or else the stack would lose its outputs.
  if (operation?.name === "destroy" && !operation.isPartial) return {};
  try {
    useInputFolder(projectSetting(process.cwd(), "stackConfigDir") ?? ".");
    const title = `The config of the stack ${pulumi.getStack()}`;
    const given = configValues();
    const stack = validateStack(given, title);
    checkSources(stack.platform, given, title);
    return declareFleet(stack, {
      offline: false,
      management: (args) => new ManagementCluster("management", args).declaresAtOnce(),
      scope: (owner) => new Preflight(owner),
    });
  } catch (error) {
    throw error instanceof Invalid ? failure(error.message) : error;
  }
}
