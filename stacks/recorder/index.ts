import Module from "node:module";
import type { JsonObject } from "../../components/input/json";
import { UNKNOWN } from "../../components/run/unknown";
import type { StackFile } from "../config/stack-file";
import { useRecorder } from "./resource";
import { SDK_MODULES, startRun } from "./sdk";

// `render` runs the very code that `up` runs, and only needs to see what that code declares. Pulumi's SDK would take many
// times as long as the product, on stack traces, protobuf and some thirty promises for each property of each resource.
// So this folder takes the SDK's place. tests/stacks/recorder.test.ts holds it against the SDK on every example.

export { withSecrets } from "./resource";

/** From now on, whatever imports one of these paths gets the given module. That includes the providers' packages. */
function replaceModules(modules: Record<string, object>): void {
  const load = Module.prototype.require;
  Module.prototype.require = function (this: Module, path: string): unknown {
    return Object.hasOwn(modules, path) ? modules[path] : load.call(this, path);
  };
}

/**
 * The Kubernetes objects that a stack declares. Pass each through `withSecrets`. Call it only in a process that has
 * not loaded Pulumi's SDK and will not need it.
 */
export async function recordObjects(stack: Omit<StackFile, "values" | "strayKeys">): Promise<JsonObject[]> {
  replaceModules(SDK_MODULES);
  startRun(stack.project, stack.stack);
  const { declareWithoutCluster, PLACEHOLDERS } = require("../offline") as typeof import("../offline");
  const objects: JsonObject[] = [];
  let expected = 0;
  useRecorder({
    id: UNKNOWN,
    outputsOf: (type) => PLACEHOLDERS[type],
    declared(type, inputs) {
      if (!type.startsWith("kubernetes:")) return;
      expected++;
      void inputs().then((object) => objects.push(object));
    },
  });
  await declareWithoutCluster(stack);
  if (objects.length < expected)
    throw new Error(`${expected - objects.length} objects wait for something that only \`pulumi up\` can give.`);
  return objects;
}
