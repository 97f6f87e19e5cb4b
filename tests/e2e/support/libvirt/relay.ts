import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";

/** A server that hands each connection on to `target`. */
export function relay(target) {
  return createServer({ allowHalfOpen: true }, (socket) =>
    pipeline(socket, connect({ ...target, allowHalfOpen: true }), socket, () => {}),
  );
}
