import * as pulumi from "@pulumi/pulumi";
import { perRun } from "./this-run";

// Pulumi prints a stack's messages in the order in which they were sent. A preview's summary must come first but is
// known last, so messages go through here, where they can wait for it.

const held = perRun(() => ({ holders: 0, messages: [] as (() => unknown)[] }));

// Never await a log call: the SDK sends messages in order, and an earlier message may wait for a resource that waits
// for the caller.
function send(message: () => unknown): void {
  if (held().holders > 0) held().messages.push(message);
  else void message();
}

export function logWarning(text: string): void {
  send(() => pulumi.log.warn(text));
}

export function logNote(text: string): void {
  send(() => pulumi.log.info(text));
}

/** Keeps back the stack's messages. Call the result once, with the text to put before them. */
export function holdMessages(): (opening: string | undefined) => void {
  const queue = held();
  queue.holders++;
  return (opening) => {
    if (opening) void pulumi.log.info(opening);
    if (--queue.holders === 0) for (const message of queue.messages.splice(0)) void message();
  };
}
