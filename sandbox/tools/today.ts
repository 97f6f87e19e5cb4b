import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { run, writeLauncher } from "../processes";
import { toolPath } from "./cache";
import { nodeFromConda } from "./mirror";
import { download, releaseOf } from "./releases";
import { canUseMirrors } from "./tools";
import { TODAY } from "./versions";

// What a user who starts today has beside the newest engine. The checkout itself keeps the oldest Node and SDK.

/** Folders to put at the front of PATH. */
export interface Today {
  /** Has the newest Node, with its npm. */
  readonly node: string;
  /** Has a `node` that is the newest Node, and that loads the newest SDK in place of the one in node_modules. */
  readonly nodeWithSdk: string;
  readonly pnpm: string;
}

async function getPackages(): Promise<string> {
  const folder = toolPath(`npm-sdk-${TODAY.sdk}-pnpm-${TODAY.pnpm}`);
  if (existsSync(folder)) return folder;
  console.error(`Installing Pulumi's SDK ${TODAY.sdk} and pnpm ${TODAY.pnpm}.`);
  const partial = `${folder}.${process.pid}`;
  mkdirSync(partial, { recursive: true });
  const dependencies = { "@pulumi/pulumi": TODAY.sdk, pnpm: TODAY.pnpm };
  writeFileSync(join(partial, "package.json"), JSON.stringify({ dependencies }));
  // The Node that installs them may be too old to run them, so npm's warnings of that are left out.
  const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  await run(["npm", "install", "--prefix", partial, ...flags], { cwd: partial });
  // Another process may have been quicker.
  if (existsSync(folder)) rmSync(partial, { recursive: true });
  else renameSync(partial, folder);
  return folder;
}

/** Gets the tools once into the user's cache. `launchers` is a folder of the caller's, for what names this checkout. */
export async function getToday(launchers: string): Promise<Today> {
  const [node, packages] = await downloadToday();
  const nodeWithSdk = join(launchers, "node-with-sdk");
  if (!existsSync(nodeWithSdk)) {
    mkdirSync(nodeWithSdk, { recursive: true });
    const command = ["env", `SANDBOX_SDK_FOLDER=${packages}`, node, "--require", join(__dirname, "other-sdk.js")];
    writeLauncher(join(nodeWithSdk, "node"), command);
  }
  return { node: dirname(node), nodeWithSdk, pnpm: join(packages, "node_modules", ".bin") };
}

/** Gives the path of Node, and the folder in which the npm packages are installed. */
export function downloadToday(): Promise<[string, string]> {
  const node = canUseMirrors() ? nodeFromConda() : download(releaseOf("node"), toolPath(`node-${TODAY.node}`));
  return Promise.all([node, getPackages()]);
}
