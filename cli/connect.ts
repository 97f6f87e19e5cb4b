import { printable } from "../components/diagnosis/finding";
import { Invalid, messageOf } from "../components/input/invalid";
import { KubeApi } from "../components/kubernetes/api";
import { hasStatus } from "../components/run/http";

export interface ConnectOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
}

/** The error for a read of the management cluster that a command cannot do without. */
export function unreadable(error: unknown, server?: string): Invalid {
  const cause = printable(messageOf(error)).replace(/\.$/, "");
  const fix = hasStatus(error, 403) ? "Use an identity that may." : "Check KUBECONFIG, --kubeconfig and --context.";
  return new Invalid(
    `Could not read the management cluster${server ? ` at ${printable(server)}` : ""}: ${cause}. ${fix}`,
  );
}

export function connect({ kubeconfig, context }: ConnectOptions): Promise<KubeApi> {
  return KubeApi.connect({ kubeconfigFile: kubeconfig, context }).catch((error: unknown) => {
    throw unreadable(error);
  });
}
