/**
 * The SDK records and source-maps a stack trace for each of its promises, which takes a fifth of the time of a fleet's
 * preview. One frame still says where an error was thrown. The limit is process-wide, so only a program may call this.
 */
export function shortenStackTraces(): void {
  if (!process.env.PULUMI_DEBUG_PROMISE_LEAKS) Error.stackTraceLimit = 1;
}
