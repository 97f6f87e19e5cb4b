import { readStackFile } from "../stacks/config/stack-file";

export function check(file: string): void {
  const { warnings } = readStackFile(file);
  for (const { key, message } of warnings) console.error(`warning: ${key}: ${message}`);
  console.log(`${file} is valid.`);
}
