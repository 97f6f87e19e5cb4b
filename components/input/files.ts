import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { Invalid, show } from "./invalid";
import { readYaml } from "./yaml";

const MEBIBYTE = 1024 * 1024;

let inputFolder: string | undefined;

/** Sets where relative paths start. Until then they start at the working folder. */
export function useInputFolder(folder: string): void {
  inputFolder = resolve(folder);
}

export function resolvePath(path: string): string {
  return resolve(
    inputFolder ?? process.cwd(),
    path.replace(/^~(?=$|\/)/, () => homedir()),
  );
}

function tooLarge(name: string, limitMebibytes: number): Invalid {
  return new Invalid(`${name} is larger than the limit of ${limitMebibytes} MiB. Check that it is the right file.`);
}

export async function readStream(stream: AsyncIterable<Buffer>, name: string): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of stream) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > MEBIBYTE) throw tooLarge(name, 1);
  }
  return decodeText(bytes, name);
}

export function readText(path: string, limitMebibytes = 1): string {
  const file = resolvePath(path);
  // The user may have pasted a secret in place of its path, and `show` keeps that out of the message.
  const name = /[\n{]/.test(path) ? show(path) : file;
  let bytes: Buffer;
  try {
    if (statSync(file).size > limitMebibytes * MEBIBYTE) {
      throw tooLarge(name, limitMebibytes);
    }
    bytes = readFileSync(file);
  } catch (error) {
    if (error instanceof Invalid) throw error;
    const { code } = error as NodeJS.ErrnoException;
    const cause = code === "ENOENT" ? "does not exist" : code === "EISDIR" ? "is a folder" : `cannot be read (${code})`;
    throw new Invalid(`${name} ${cause}. Give the path of a readable file.`);
  }
  return decodeText(bytes, name);
}

function decodeText(bytes: Uint8Array, name: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    throw new Invalid(`${name} is not UTF-8 text. Save it as UTF-8.`);
  }
}

export function parseYaml(text: string, name: string, schema: "core" | "failsafe" = "core"): unknown {
  return readYaml(text, name, { schema });
}
