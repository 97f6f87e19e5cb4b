import { dirname } from "node:path";
import { readStream, readText } from "../../components/input/files";
import { printStack } from "../stack-text";
import { convertInstallConfig, isInstallConfig } from "./install-config";
import { convertCommands } from "./stack";

export async function convert(file: string): Promise<void> {
  const title = file === "-" ? "The standard input" : file;
  const text = file === "-" ? await readStream(process.stdin, title) : readText(file);
  printStack(
    isInstallConfig(text) ? convertInstallConfig(text, title) : convertCommands(text, title, [dirname(file), "."]),
  );
}
