import { once } from "node:events";
import { request as forward } from "node:http";
import { createServer } from "node:https";
import { FLAVORS } from "../../../../sandbox/openstack/server";
import { selfSigned } from "../../../support/certificate";

/** TLS with a private CA in front of the services, under `/<service>`. It answers for Nova's flavors itself. */
export async function startGateway(ports) {
  const { key, cert } = selfSigned();
  const holds = [];
  const takeHold = (request, when) => {
    const index = holds.findIndex(
      (hold) => hold.when === when && hold.pattern.test(`${request.method} ${request.url}`),
    );
    return index >= 0 && (holds.splice(index, 1)[0].reached(), true);
  };

  const server = createServer({ key, cert }, (request, response) => {
    const [, service, path] = /^\/(\w+)(.*)/.exec(request.url);
    if (service === "nova") return response.end(JSON.stringify({ flavors: FLAVORS }));
    if (takeHold(request, "before")) return;
    const { method, headers } = request;
    const upstream = forward(
      { host: "127.0.0.1", port: ports[service], path: path || "/", method, headers, agent: false },
      (answer) => {
        if (!takeHold(request, "after")) answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      },
    );
    request.pipe(upstream.on("error", () => response.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `https://127.0.0.1:${server.address().port}`,
    caCert: cert,
    /** Never answers the next request that matches. `when` says whether the service has seen it. Resolves when it comes. */
    hold: (pattern, when) => new Promise((reached) => holds.push({ pattern, when, reached })),
    stop: () => (server.close(), server.closeAllConnections()),
  };
}
