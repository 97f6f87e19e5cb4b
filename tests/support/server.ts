import { once } from "node:events";
import { createServer } from "node:http";

/** Serves on loopback for the length of a suite. `url` is set once it listens. */
export function useServer(handler) {
  const server = createServer(handler);
  const address = { url: "" };
  before(async () => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    address.url = `http://127.0.0.1:${server.address().port}`;
    process.env.no_proxy = "127.0.0.1";
  });
  after(() => {
    server.close();
    server.closeAllConnections();
  });
  return address;
}
