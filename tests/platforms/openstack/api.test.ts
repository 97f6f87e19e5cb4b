import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:https";
import { join } from "node:path";
import { stringify } from "yaml";
import { OpenStackApi } from "../../../platforms/openstack/api";
import { readCloud } from "../../../platforms/openstack/clouds";
import { ambiguousPool } from "../../../platforms/openstack/ingress-floating-ip";
import { Layout } from "../../../sandbox/layout";
import { FLAVORS, startOpenStack, stores } from "../../../sandbox/openstack/server";
import { selfSigned } from "../../support/certificate";
import { folderWith } from "../../support/files";
import { useServer } from "../../support/server";

function signIn(auth_url) {
  const cloudsYaml = stringify({
    clouds: { it: { auth: { auth_url, user_id: "1", password: "x", project_id: "2" } } },
  });
  return OpenStackApi.signIn(readCloud({ cloud: "it", cloudsYaml }));
}

describe("the OpenStack client", () => {
  let requests, handle;
  const original = { ...process.env };
  const server = useServer((request, response) => {
    requests.push(request.url);
    const catalog = ["image", "dns"].map((type) => ({ type, endpoints: [{ interface: "public", url: server.url }] }));
    if (!handle(request, response)) response.end(JSON.stringify({ token: { project: { id: "2" }, catalog } }));
  });
  beforeEach(() => ([requests, handle] = [[], () => false]));
  afterEach(() => {
    for (const name of ["SSL_CERT_FILE", "HTTP_PROXY", "NO_PROXY"]) {
      if (name in original) process.env[name] = original[name];
      else delete process.env[name];
    }
  });

  it("signs in although Keystone is busy at first, and then drops the connection", async () => {
    handle = (_, response) =>
      (requests.length === 1 && response.writeHead(429, { "retry-after": "0" }).end()) ||
      (requests.length === 2 && response.destroy());
    assert.equal((await signIn(server.url)).projectId, "2");
    assert.equal(requests.length, 3);
  });

  it("tries a wrong password once, since more could lock the account", async () => {
    handle = (_, response) => response.writeHead(401).end();
    await assert.rejects(signIn(server.url), /answered 401/);
    assert.equal(requests.length, 1);
  });

  it("reads every page of Glance and Designate, from the catalog's address whatever the links say", async () => {
    const api = await signIn(server.url);
    const pages = {
      "/v2/images?name=a": { images: [1], next: "/v2/images?name=a&marker=1" },
      "/v2/images?name=a&marker=1": { images: [2] },
      "/v2/zones?": { zones: [3], links: { next: "http://127.0.0.1:1/v2/zones?marker=3" } },
      "/v2/zones?marker=3": { zones: [4], links: {} },
    };
    handle = ({ url }, response) => response.end(JSON.stringify(pages[url] ?? pages[`${url}?`]));
    assert.deepEqual(await api.list("image", "images", { name: "a" }), [1, 2]);
    assert.deepEqual(await api.list("dns", "zones"), [3, 4]);
  });

  it("trusts the system's store, as the provider does", async () => {
    const tls = selfSigned();
    const secure = createServer(tls, (_, response) => response.end('{"token":{"project":{"id":"2"}}}'));
    await once(secure.listen(0, "127.0.0.1"), "listening");
    try {
      const url = `https://127.0.0.1:${secure.address().port}`;
      await assert.rejects(signIn(url), ({ cause }) => /self.signed/.test(cause.message));
      process.env.SSL_CERT_FILE = join(folderWith({ bundle: tls.cert }), "bundle");
      assert.equal((await signIn(url)).projectId, "2");
    } finally {
      secure.close().closeAllConnections();
    }
  });

  it("goes through the proxy", async () => {
    Object.assign(process.env, { HTTP_PROXY: server.url, NO_PROXY: "other.invalid" });
    // The rules do not count this address as loopback, and yet even without a proxy it leads to the test's own server.
    const url = server.url.replace("127.0.0.1", "0.0.0.0");
    await signIn(url);
    assert.deepEqual(requests, [`${url}/v3/auth/tokens`]);
  });
});

describe("the OpenStack client, against the stand-in", () => {
  const layout = new Layout(folderWith());
  const networks = stores["/network/v2.0/networks"].items;
  const signInThere = () => OpenStackApi.signIn(readCloud({ cloud: "sandbox", cloudsFile: layout.cloudsFile }));
  let server;
  before(async () => (server = await startOpenStack(layout)));
  after(() => server.close().closeAllConnections());

  it("finds a flavor on a later page", async () => {
    assert.deepEqual(await (await signInThere()).list("compute", "flavors"), FLAVORS);
  });

  it("refuses to allocate from a network whose name another has too", async () => {
    const [external] = networks;
    assert.equal(await ambiguousPool(await signInThere(), external), undefined);
    networks.unshift({ id: "mine", name: external.name, "router:external": false });
    try {
      const api = await signInThere();
      await assert.rejects(api.call("POST", "network", "floatingips", { pool: external.name }), /not a valid external/);
      assert.match(await ambiguousPool(api, external), /sees 2 networks named "public" \(mine, /);
    } finally {
      networks.shift();
    }
  });
});
