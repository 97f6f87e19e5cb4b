/**
 * The SDK records and source-maps a stack trace for each of its promises, which is a fifth of a fleet's preview. One
 * frame still says where an error was thrown. It affects the whole process, so only a program may ask for it.
 */
export function shortenStackTraces(): void {
  if (!process.env.PULUMI_DEBUG_PROMISE_LEAKS) Error.stackTraceLimit = 1;
}
