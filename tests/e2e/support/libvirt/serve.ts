import { createReadStream, existsSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { createServer } from "node:net";
import { join } from "node:path";
import { relay } from "./relay";

// The servers inside the KVM host's namespace. Sockets in the scratch folder lead to the sandbox's own.

const [scratch, imagePort, place] = process.argv.slice(2);

if (place === "host") {
  createHttpServer(({ url }, response) => {
    const file = join(scratch, "mirror", url);
    if (existsSync(file)) createReadStream(file).pipe(response);
    else response.writeHead(404).end();
  }).listen(8080, "127.0.0.1");
  if (Number(imagePort)) relay({ path: join(scratch, "images.sock") }).listen(Number(imagePort), "127.0.0.1");
} else {
  relay({ path: join(scratch, "api.sock") }).listen(6443, "0.0.0.0");
  for (const port of [80, 443]) {
    createServer((socket) => socket.on("error", () => {}).end(`${socket.localAddress}:${port}`)).listen(
      port,
      "0.0.0.0",
    );
  }
}
