import { dirname } from "node:path";
import { readStream, readText } from "../../components/input/files";
import { ALL_PLATFORMS } from "../../platforms";
import { printStack } from "../stack-text";
import { manifestsIn } from "./later-steps";
import { convertCommands } from "./stack";

export async function convert(file: string): Promise<void> {
  const title = file === "-" ? "The standard input" : file;
  const text = file === "-" ? await readStream(process.stdin, title) : readText(file);
  // A guide that quotes a manifest may look like a platform's own file, such as an install-config.yaml. So any text
  // that holds a manifest is read as a guide.
  const own = ALL_PLATFORMS.map((platform) => platform.fileConversion?.()).find(
    (conversion) => conversion?.accepts(text) && manifestsIn(text).length === 0,
  );
  printStack(own ? own.convert(text, title) : convertCommands(text, title, [dirname(file), "."]));
}
