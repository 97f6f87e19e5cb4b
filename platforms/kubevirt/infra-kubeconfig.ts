import { tidyText } from "../../components/input/credentials";
import { secretField } from "../../components/input/fields";
import { Invalid, messageOf } from "../../components/input/invalid";
import { readContext } from "../../components/kubernetes/kubeconfig-files";

/** The operator reads this entry of the Secret, whatever `key` the spec gives. */
export const KUBECONFIG_ENTRY = "kubeconfig";

const OUTSIDE_THE_TEXT = [
  "certificate-authority",
  "client-certificate",
  "client-key",
  "tokenFile",
  "exec",
  "auth-provider",
];

/** The server of a kubeconfig. It throws `Invalid` for one that cannot work in the operator's and the control plane's pods. */
export function serverOf(kubeconfig: string): string {
  const fix = "Give one with a service account's token, as `oc config view --minify --flatten` prints it.";
  let context: ReturnType<typeof readContext>;
  try {
    context = readContext({ kubeconfig });
  } catch (error) {
    throw new Invalid(`${messageOf(error)} ${fix}`);
  }
  const entries: Record<string, unknown> = { ...context.cluster, ...context.user };
  const outside = OUTSIDE_THE_TEXT.find((key) => entries[key]);
  if (outside) throw new Invalid(`has \`${outside}\`, and the operator has none of your files or programs. ${fix}`);
  return context.cluster.server.replace(/\/+$/, "");
}

export const infraKubeconfig = secretField((text) => {
  const tidied = tidyText(text);
  serverOf(tidied);
  return tidied;
});
