import assert from "node:assert/strict";
import { PassThrough } from "node:stream";
import { apiPath, HOSTED_CLUSTER } from "../../../components/kubernetes/objects";
import { Watches } from "../../../components/kubernetes/watch";
import { HttpError } from "../../../components/run/http";
import { eventually } from "../../../sandbox/processes";

const cluster = (name, generation) => ({ metadata: { namespace: "a", name, generation } });

function fakeApi(list) {
  const api = { listed: [], streams: [] };
  api.request = async (path) => (api.listed.push(path), { metadata: { resourceVersion: "1" }, items: list(path) });
  api.watch = async () =>
    api.streams[api.streams.push(Object.assign(new PassThrough(), { socket: { unref() {} } })) - 1];
  return api;
}

describe("a watch", () => {
  it("serves all waiters from one listing, and catches up after a dropped connection", async () => {
    let objects = [cluster("web", 1), cluster("api", 1)];
    const api = fakeApi(() => objects);
    const watches = new Watches(api);
    const [watch] = await Promise.all(
      ["a", "b"].map((namespace) => watches.covering({ ...HOSTED_CLUSTER, namespace })),
    );
    const generations = () =>
      watch
        .select({ namespace: "a" })
        .map(({ metadata }) => metadata.generation)
        .join();

    (await eventually("the watch", 5, () => api.streams[0])).write(
      `${JSON.stringify({ type: "MODIFIED", object: cluster("web", 2) })}\n`,
    );
    await eventually("the event", 5, () => generations() === "2,1");
    assert.equal(api.listed.length, 1);

    objects = [cluster("web", 3)];
    api.streams[0].destroy(new Error("reset"));
    await eventually("the new listing", 5, () => generations() === "3" && !watch.trouble);
  });

  it("falls back to the namespace for an identity that may see no more", async () => {
    const api = fakeApi((path) => {
      if (!path.includes("/namespaces/")) throw new HttpError(403, "forbidden");
      return [cluster("web", 1)];
    });
    const watch = await new Watches(api).covering({ ...HOSTED_CLUSTER, namespace: "a" });
    assert.equal(watch.select({ namespace: "a", name: "web" }).length, 1);
  });
});

describe("API paths", () => {
  it("have the plural of the kind, and keep a name as text", () => {
    assert.equal(
      apiPath({ apiVersion: "v1", kind: "Secret", namespace: "a", name: "b/../c" }),
      "/api/v1/namespaces/a/secrets/b%2F..%2Fc",
    );
    const plurals = ["PriorityClass", "NetworkPolicy", "Gateway"].map((kind) =>
      apiPath({ apiVersion: "g/v1", kind }).split("/").at(-1),
    );
    assert.deepEqual(plurals, ["priorityclasses", "networkpolicies", "gateways"]);
  });
});
