import { parse as splitWords } from "shell-quote";
import type { Field } from "./fields";
import { Invalid, show } from "./invalid";
import { field } from "./schema";

/** A program and its first arguments, as a list or as one line. It never passes through a shell. */
export const commandLine: Field<string | string[]> = field<string | string[]>(
  { type: ["string", "array"] },
  (input) => {
    const expandsNothing = (name: string): object => ({ variable: name });
    const words: unknown = typeof input === "string" ? splitWords(input, expandsNothing) : input;
    if (Array.isArray(words) && words.length > 0 && words.every((word) => typeof word === "string")) return words;
    throw new Invalid(`${show(input)} is not a plain command. No shell runs it, so use no pipe, pattern or variable.`);
  },
);
