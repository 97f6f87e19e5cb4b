import { type IncomingMessage, request as plainRequest } from "node:http";
import { type RequestOptions, request as secureRequest } from "node:https";

const SILENCE_LIMIT_MS = 30_000;

/** A server's answer that is not a success. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof HttpError && statuses.includes(error.status);
}

/** Gives `undefined` in place of "not found". */
export async function unlessMissing<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  }
}

/** Node's own client as a promise, for options that come as an `Agent`. */
export function send(url: URL, options: RequestOptions, body?: string): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const start = url.protocol === "http:" ? plainRequest : secureRequest;
    const request = start(url, { timeout: SILENCE_LIMIT_MS, ...options }, resolve);
    request.on("timeout", () => request.destroy(new Error("the request timed out")));
    request.on("error", reject).end(body);
  });
}
