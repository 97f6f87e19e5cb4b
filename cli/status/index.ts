import { statSync } from "node:fs";
import { resolvePath } from "../../components/input/files";
import { Invalid } from "../../components/input/invalid";
import type { KubeApi } from "../../components/kubernetes/api";
import { connect, type ConnectOptions } from "../connect";
import type { DeclaredStack } from "./declared";
import { asMarkdown, asText } from "./formats";
import { reportOf } from "./report";
import { survey } from "./survey";

export interface StatusOptions extends ConnectOptions {
  readonly json?: boolean;
  readonly markdown?: boolean;
}

/** A lone argument is a cluster unless it looks like a file. A folder named after a cluster does not count. */
function isStackFile(argument: string): boolean {
  if (/\.(ya?ml|json)$/i.test(argument)) return true;
  return (
    !/^([a-z0-9-]+\/)?[a-z0-9-]+$/.test(argument) && Boolean(statSync(argument, { throwIfNoEntry: false })?.isFile())
  );
}

/** Reaches the management cluster that `pulumi up` would, unless the flags name another way there. */
async function connectFor(stack: DeclaredStack | undefined, options: ConnectOptions): Promise<KubeApi> {
  const api = await connect({
    kubeconfig: options.kubeconfig ?? (stack?.kubeconfigFile && resolvePath(stack.kubeconfigFile)),
    context: options.context ?? stack?.context,
  });
  const normal = (url: string): string => new URL(url).href.replace(/\/+$/, "");
  if (!stack?.server || normal(stack.server) === normal(api.server)) return api;
  throw new Invalid(
    `management.server of ${stack.title} is ${stack.server}, but the kubeconfig points at ${api.server}. Switch the kubeconfig.`,
  );
}

/** Gives what to print, and whether every cluster in it is healthy. */
export async function status(
  [first, second]: readonly (string | undefined)[],
  options: StatusOptions,
): Promise<{ text: string; healthy: boolean }> {
  if (options.json && options.markdown) throw new Invalid("--json and --markdown exclude each other. Give one.");
  const [file, cluster] =
    first !== undefined && (second !== undefined || isStackFile(first)) ? [first, second] : [undefined, first];
  // The stack's schema takes a while to load, and is not needed without a file.
  const stack =
    file === undefined ? undefined : (require("./stack") as typeof import("./stack")).readDeclaredStack(file);
  const found = await survey(await connectFor(stack, options), stack, cluster);
  const text = options.json
    ? `${JSON.stringify(found, undefined, 2)}\n`
    : (options.markdown ? asMarkdown : asText)(reportOf(found, cluster !== undefined));
  return { text, healthy: found.healthy };
}
