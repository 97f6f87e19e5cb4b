import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { Agent, createServer, request, type Server } from "node:https";
import type { AddressInfo, Socket } from "node:net";
import { pipeline } from "node:stream";
import { messageOf } from "../common/json";

export interface Backend {
  readonly port: number;
  readonly adminToken: string;
}

export interface Behind {
  /** Is told of every connection, also of one that is dropped. */
  contacted(): void;
  /** Starts the API server unless it runs, and resolves once it is ready. */
  backend(): Promise<Backend>;
}

/**
 * The port in a guest's kubeconfig. It ends TLS itself and holds the request, since client-go gives a handshake only 10
 * seconds. It swaps the published credential for the server's own, so that a rotation needs no restart. Any other
 * credential passes unchanged, and the real server judges it.
 */
export class FrontDoor {
  credential = "";
  private isDown = false;
  private readonly server: Server;
  private readonly agent: Agent;
  private readonly sockets = new Set<Socket>();

  constructor(
    tls: { cert: string; key: string },
    private readonly behind: Behind,
  ) {
    this.agent = new Agent({ ca: tls.cert, keepAlive: true });
    this.server = createServer({ ...tls, keepAliveTimeout: 0 }, (asked, answer) => void this.forward(asked, answer));
    this.server.on("connection", (socket: Socket) => {
      behind.contacted();
      if (this.isDown) return void socket.destroy();
      this.sockets.add(socket.on("close", () => this.sockets.delete(socket)));
      // A failure to start is reported in the answer to the request.
      behind.backend().catch(() => {});
    });
  }

  /** Gives its URL. */
  async open(): Promise<string> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return `https://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** It keeps its port while it is down, so that nothing else takes it. */
  setDown(isDown: boolean): void {
    this.isDown = isDown;
    if (isDown) for (const socket of this.sockets) socket.destroy();
  }

  close(): void {
    this.setDown(true);
    this.server.close();
    this.agent.destroy();
  }

  private async forward(asked: IncomingMessage, answer: ServerResponse): Promise<void> {
    try {
      const { port, adminToken } = await this.behind.backend();
      if (answer.destroyed) return;
      // The distinct form keeps repeated headers apart, as `--as-group` sends them.
      const { host: _host, connection: _connection, ...headers } = asked.headersDistinct;
      if (asked.headers.authorization === `Bearer ${this.credential}`) headers.authorization = [`Bearer ${adminToken}`];
      const target = { host: "127.0.0.1", port, path: asked.url, method: asked.method, headers, agent: this.agent };
      const onward = request(target, (response) => {
        answer.writeHead(response.statusCode ?? 502, response.rawHeaders).flushHeaders();
        pipeline(response, answer, () => {});
      });
      answer.on("close", () => answer.writableFinished || onward.destroy());
      asked.pipe(onward.on("error", () => answer.destroy()));
    } catch (error) {
      answer.writeHead(503).end(`The sandbox could not start this guest. ${messageOf(error)}`);
    }
  }
}
