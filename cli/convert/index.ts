import { dirname } from "node:path";
import { readStream, readText } from "../../components/input/files";
import { printStack } from "../stack-text";
import { convertInstallConfig, isInstallConfig } from "../../platforms/libvirt/convert";
import { manifestsIn } from "./later-steps";
import { convertCommands } from "./stack";

export async function convert(file: string): Promise<void> {
  const title = file === "-" ? "The standard input" : file;
  const text = file === "-" ? await readStream(process.stdin, title) : readText(file);
  // A HostedCluster has a `baseDomain` too.
  const isLab = isInstallConfig(text) && manifestsIn(text).length === 0;
  printStack(isLab ? convertInstallConfig(text, title) : convertCommands(text, title, [dirname(file), "."]));
}
