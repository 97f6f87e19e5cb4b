import { dirname } from "node:path";
import { readStream, readText } from "../../components/input/files";
import { ALL_PLATFORMS } from "../../platforms";
import { printStack } from "../stack-text";
import { manifestsIn } from "./later-steps";
import { convertCommands } from "./stack";

export async function convert(file: string): Promise<void> {
  const title = file === "-" ? "The standard input" : file;
  const text = file === "-" ? await readStream(process.stdin, title) : readText(file);
  // A guide's text may look like a platform's own file where it quotes a manifest, so one with a manifest is a guide.
  const own = ALL_PLATFORMS.map((platform) => platform.fileConversion?.()).find(
    (conversion) => conversion?.accepts(text) && manifestsIn(text).length === 0,
  );
  printStack(own ? own.convert(text, title) : convertCommands(text, title, [dirname(file), "."]));
}
