import { messageOf } from "../../../components/input/invalid";
import { poll } from "../../../components/run/poll";
import { type HostAccess, runOnHost } from "../shell";

// `oc` runs on the host, which reaches the lab however it is published.

const OC = `
oc() { "$state/bin/oc" --kubeconfig "$state/install/auth/kubeconfig" --cache-dir "$state/cache" --request-timeout 60s "$@"; }
`;

const RESTART_SECONDS = 300;

/** What `oc` says while an API server restarts, or when an operator has just written the same object. */
const TRANSIENT_ERROR = new RegExp(
  [
    "connection (to the server .* was )?refused",
    "Unable to connect to the server",
    "connection reset|\\bEOF\\b|http2: ",
    "timeout|timed out|deadline exceeded",
    "unable to handle the request|apiserver not ready|apiserver is shutting down",
    "the object has been modified",
  ].join("|"),
  "i",
);

/** Runs a script on the host in which `oc` is signed in to the lab. */
export function withOc(host: HostAccess, script: string, values?: Record<string, string>): Promise<string> {
  return runOnHost(host, OC + script, values);
}

/**
 * Retries `work`, which must be safe to repeat, while the API is down. A new lab's operators still restart its API
 * servers, and a lab with a single master has only one.
 */
export async function throughRestarts(work: () => Promise<void>): Promise<void> {
  const fault = await poll(RESTART_SECONDS, () =>
    work().then(
      () => undefined,
      (error: unknown) => {
        if (TRANSIENT_ERROR.test(messageOf(error))) return messageOf(error);
        throw error;
      },
    ),
  );
  if (fault) throw new Error(`${fault}\nMake sure that the lab's VMs run, then run this again.`);
}
