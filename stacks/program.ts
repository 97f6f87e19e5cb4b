import * as pulumi from "@pulumi/pulumi";
import { resolvePath, useInputFolder } from "../components/input/files";
import { Invalid, listProblems } from "../components/input/invalid";
import type { JsonObject } from "../components/input/json";
import { ManagementCluster } from "../components/management/management-cluster";
import { failure } from "../components/run/failure";
import { Preflight } from "../components/run/scope";
import { shortenStackTraces } from "../components/run/stack-traces";
import type { StackContext } from "./common/context";
import { misplacedSecrets, projectSetting } from "./config/stack-file";
import { CONFIG_PREFIX, validateStack } from "./config/validate";

const context: StackContext = {
  offline: false,
  management: (args) => new ManagementCluster("management", args).declaresAtOnce(),
  scope: (owner) => new Preflight(owner),
};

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

/** The whole Pulumi program: builds what the stack's `hypershift:` keys describe, and gives its outputs. */
export async function program(): Promise<JsonObject> {
  shortenStackTraces();
  try {
    useInputFolder(projectSetting(process.cwd(), "stackConfigDir") ?? ".");
    const title = `The config of the stack ${pulumi.getStack()}`;
    const stack = validateStack(configValues(), title);
    const misplaced = misplacedSecrets(resolvePath(`Pulumi.${pulumi.getStack()}.yaml`), pulumi.getProject(), stack);
    if (misplaced.length > 0) throw new Invalid(listProblems(`${title} has`, misplaced));
    return stack.platform.build(stack.config, { ...context, concerns: stack.platform.concerns(stack.config) });
  } catch (error) {
    throw error instanceof Invalid ? failure(error.message) : error;
  }
}
