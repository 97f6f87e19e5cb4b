import { type IncomingMessage, request as plainRequest } from "node:http";
import { type RequestOptions, request as secureRequest } from "node:https";
import { setTimeout as sleep } from "node:timers/promises";

const SILENCE_LIMIT_MS = 30_000;

/** As many retries as client-go makes when the server sends Retry-After. */
const INVITED_REPEATS = 10;
const UNINVITED_REPEATS = 2;
const PATIENT_REPEATS = 6;
const LONGEST_PAUSE_SECONDS = 60;

interface RetryOptions {
  readonly idempotent: boolean;
  /** For a service that often fails for some seconds: every failure but a refusal is repeated, for half a minute. */
  readonly patient?: boolean;
}

/** Node's and undici's error codes for a connection that opened but did not deliver a complete response. */
const LOST_ANSWER = ["ECONNRESET", "EPIPE", "UND_ERR_SOCKET", "UND_ERR_HEADERS_TIMEOUT", "UND_ERR_BODY_TIMEOUT"];

/** A server's answer that is not a success. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
    /** The answer's Retry-After header. */
    readonly retryAfter?: string | null,
  ) {
    super(message);
  }
}

/** The server accepted the connection, and then sent nothing for too long. */
class Silence extends Error {}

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

/** Retry-After holds either a number of seconds or a date. */
function invitedPause({ retryAfter }: HttpError): number | undefined {
  if (!retryAfter) return undefined;
  const seconds = /^\d+$/.test(retryAfter) ? Number(retryAfter) : (Date.parse(retryAfter) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(seconds, 0);
}

function patientPause(error: unknown, repeats: number): number | undefined {
  const isRefusal = error instanceof HttpError && error.status !== 429 && error.status < 500;
  if (isRefusal || repeats >= PATIENT_REPEATS) return undefined;
  const invited = (error instanceof HttpError && invitedPause(error)) || 0;
  return Math.max(Math.min(invited, 2 * LONGEST_PAUSE_SECONDS), 2 ** repeats / 2);
}

function isLostAnswer(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const { code = "" } = error as NodeJS.ErrnoException;
  return error instanceof Silence || LOST_ANSWER.includes(code) || isLostAnswer(error.cause);
}

/** The seconds to wait before retrying, or `undefined` if the request must not be retried. */
function pauseAfter(error: unknown, repeats: number, { idempotent, patient }: RetryOptions): number | undefined {
  if (patient) return patientPause(error, repeats);
  const isBusy = hasStatus(error, 429, 503);
  const mayRepeat = error instanceof HttpError && (isBusy || (idempotent && error.status >= 500));
  const invited = mayRepeat ? invitedPause(error) : undefined;
  if (invited !== undefined) return repeats < INVITED_REPEATS && invited <= LONGEST_PAUSE_SECONDS ? invited : undefined;
  return repeats < UNINVITED_REPEATS && (isBusy || (idempotent && isLostAnswer(error))) ? 2 ** repeats : undefined;
}

/**
 * Repeats a request that a busy server turned away with 429 or 503. An `idempotent` one is also repeated when its
 * answer was lost, since it does no harm if the server acted on it.
 */
export async function withRetries<T>(attempt: () => Promise<T>, options: RetryOptions): Promise<T> {
  for (let repeats = 0; ; repeats++) {
    try {
      return await attempt();
    } catch (error) {
      const seconds = pauseAfter(error, repeats, options);
      if (seconds === undefined) throw error;
      await sleep(seconds * 1000);
    }
  }
}

/** Sends a request with Node's own HTTP client, for callers whose connection options come as an `Agent`. */
export function send(url: URL, options: RequestOptions, body?: string): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const start = url.protocol === "http:" ? plainRequest : secureRequest;
    const timeout = options.timeout ?? SILENCE_LIMIT_MS;
    let response: IncomingMessage | undefined;
    const request = start(url, { ...options, timeout }, (answer) => resolve((response = answer)));
    request.on("timeout", () => {
      const error = request.socket?.connecting
        ? new Error("the connection timed out")
        : new Silence(`the server was silent for ${timeout / 1000} seconds`);
      (response ?? request).destroy(error);
    });
    // Node sends no Content-Length with a DELETE, and the server then never reads the body.
    if (body) request.setHeader("content-length", Buffer.byteLength(body));
    request.on("error", reject).end(body);
  });
}
