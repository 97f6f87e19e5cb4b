import { messageOf } from "../../../components/input/invalid";
import { durationSeconds } from "../../../components/input/units";
import { poll } from "../../../components/run/poll";
import { Unreachable } from "../../../components/run/ssh";
import { withoutSecrets } from "./install-steps";
import { type HostAccess, runOnHost, stateFolder } from "../shell";

/**
 * The exit codes for the installer's own timeouts, which no flag changes. Its `wait-for` only watches, so it is rerun.
 */
const TIMEOUT_EXIT_CODES = ["5", "6", "7"];

/** The installer's `wait-for` runs detached on the host, so a dropped connection or a killed run loses nothing. */
const LOOK = `
cd "$state/install" || fail "the installer's folder is gone. Run pulumi destroy, then pulumi up."
if [ -e complete ]; then echo complete; exit; fi
getent ahostsv4 "$api" >/dev/null && echo resolves || echo unresolved
exec 8>watch.lock
if ! flock -n 8; then
  echo watching
elif [ -e watch.exit ]; then
  cat watch.exit
  rm watch.exit
else
  echo watching
  : >watch.log
  PATH="$state/bin:$PATH" setsid sh -c 'echo $$ >watch.pid
    if openshift-install agent wait-for install-complete --dir .; then touch complete; else echo $? >watch.exit; fi' >watch.log 2>&1 &
fi
grep -v -e level=debug -e '^$' watch.log | tail -n 1`;

/** The API's DNS name. The installer needs it to see that it is done, and says nothing if it does not resolve. */
export interface ApiName {
  readonly name: string;
  /** How long the host may fail to resolve it before the wait gives up. */
  readonly graceSeconds: number;
}

/** Follows the installer on the host. Gives why it did not complete, or nothing if it did. */
export async function awaitInstall(
  host: HostAccess,
  api: ApiName,
  timeout: { readonly key: string; readonly duration: string },
  show: (progress: string) => void,
): Promise<string | undefined> {
  let progress = "";
  let shown = "";
  let resolvedAt = Date.now();
  const log = `Its log is ${stateFolder(host)}/install/.openshift_install.log on the host.`;
  const look = async (): Promise<string | undefined> => {
    const printed = await runOnHost(host, LOOK, { api: api.name }).catch((error: unknown) => {
      if (error instanceof Unreachable) return `unknown\nwatching\nno news from the host: ${error.message}`;
      throw error;
    });
    if (printed.trim() === "complete") return undefined;
    const [name, state = "", line = ""] = printed.split("\n");
    const unresolved = `the host does not resolve ${api.name}, which the installer needs`;
    if (name !== "unresolved") resolvedAt = Date.now();
    else if (Date.now() - resolvedAt >= api.graceSeconds * 1000)
      throw new Error(
        `${unresolved}. Set \`configure.resolver\` to hosts, or to the service that its /etc/resolv.conf names. The installation goes on meanwhile.`,
      );
    const said = withoutSecrets(line).replace(/^level=\w+ msg=/, "");
    const news = said || progress || "starting the installer";
    if (state !== "watching" && !TIMEOUT_EXIT_CODES.includes(state))
      throw new Error(`the installer failed: ${news}. ${log}`);
    progress = news;
    const status = name === "unresolved" ? `${news} (${unresolved})` : news;
    if (status !== shown) show((shown = status));
    return status;
  };
  try {
    const last = await poll(durationSeconds(timeout.duration), look);
    return (
      last &&
      `not installed after ${timeout.duration}: ${last}. Run \`pulumi up\` again to go on waiting, or raise ${timeout.key}. ${log}`
    );
  } catch (error) {
    return messageOf(error);
  }
}
