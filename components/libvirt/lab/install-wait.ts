import { messageOf } from "../../input/invalid";
import { durationSeconds } from "../../input/units";
import { poll } from "../../run/poll";
import { Unreachable } from "../../run/ssh";
import { withoutSecrets } from "./install-steps";
import { type HostAccess, runOnHost, stateFolder } from "../shell";

/** The installer's own limits, which no flag changes. Its wait only watches, so it is run again. */
const OUT_OF_TIME = ["5", "6", "7"];

/** The watcher outlives a login, so a dropped connection or a killed run loses nothing. */
const LOOK = `
cd "$state/install" || fail "the installer's folder is gone. Run pulumi destroy, then pulumi up."
if [ -e complete ]; then echo complete; exit; fi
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

/** Follows the installer on the host. Gives why it did not complete, or nothing if it did. */
export async function awaitInstall(
  host: HostAccess,
  timeout: { readonly key: string; readonly duration: string },
  show: (progress: string) => void,
): Promise<string | undefined> {
  let progress = "";
  const log = `Its log is ${stateFolder(host)}/install/.openshift_install.log on the host.`;
  const look = async (): Promise<string | undefined> => {
    const printed = await runOnHost(host, LOOK).catch((error: unknown) => {
      if (error instanceof Unreachable) return `watching\nno news from the host: ${error.message}`;
      throw error;
    });
    const [state = "", line = ""] = printed.split("\n");
    if (state === "complete") return undefined;
    const news = withoutSecrets(line).replace(/^level=\w+ msg=/, "") || progress || "starting the installer";
    if (state !== "watching" && !OUT_OF_TIME.includes(state)) throw new Error(`the installer failed: ${news}. ${log}`);
    if (news !== progress) show((progress = news));
    return progress;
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
