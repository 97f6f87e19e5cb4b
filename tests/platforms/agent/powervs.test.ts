import assert from "node:assert/strict";
import { powervsCreate, powervsDelete } from "../../../platforms/agent/hosts/power-steps";
import { PowerVsApi, publicEndpoint } from "../../../platforms/agent/hosts/powervs-api";
import { API_KEY } from "../../../sandbox/agent/environment";
import { PowerVs, WORKSPACE } from "../../../sandbox/agent/powervs";

describe("PowerVS", function () {
  this.timeout(20_000);
  const events = [];
  let workspace;

  before(async () => {
    process.env.no_proxy = "127.0.0.1";
    const link = { mac: "FA:16:3E:00:00:0A", ipAddress: "192.168.140.10" };
    const endpoint = await new PowerVs({
      builtTogether: 0,
      nextLink: () => link,
      log: (event) => events.push(event),
      remove: () => events.push("deleted"),
    }).start();
    workspace = { workspace: WORKSPACE, apiKey: API_KEY, endpoint, iamEndpoint: endpoint };
  });

  it("makes one instance through a 502, a 429, a late listing and a second run, and deletes it once it is built", async () => {
    const api = new PowerVsApi(workspace);
    const [[{ networkID }], [{ imageID }]] = [await api.subnets(), await api.images()];
    const request = {
      serverName: "w0",
      imageID,
      memory: 16,
      processors: 0.5,
      procType: "shared",
      networks: [{ networkID }],
    };
    const create = () => powervsCreate.apply({ workspace, request });
    const remove = () => powervsDelete.remove({ workspace, serverName: "w0", timeout: "10s" });
    for (const action of [create, create, remove, remove]) await action();
    assert.deepEqual(events, ["created", "deleted"]);
  });

  it("deletes an instance that a killed run asked for, although it is not listed yet", async () => {
    const api = new PowerVsApi(workspace);
    const [[{ networkID }], [{ imageID }]] = [await api.subnets(), await api.images()];
    events.length = 0;
    await api.ensure({
      serverName: "w1",
      imageID,
      memory: 8,
      processors: 1,
      procType: "shared",
      networks: [{ networkID }],
    });
    await powervsDelete.remove({ workspace, serverName: "w1", timeout: "45m" });
    assert.deepEqual(events, ["created", "deleted"]);
  });

  it("says that a key is wrong without showing it", () =>
    assert.rejects(
      new PowerVsApi({ ...workspace, apiKey: "wrong-key" }).subnets(),
      (error) =>
        /could not be found.*Check the API key/.test(error.message) && !JSON.stringify(error).includes("wrong-key"),
    ));

  it("finds a zone's region", () => {
    const regionOf = (zone) => new URL(publicEndpoint(WORKSPACE.replace("dal10", zone))).hostname.split(".")[0];
    assert.deepEqual(["tok04", "eu-de-1", "us-east"].map(regionOf), ["tok", "eu-de", "us-east"]);
  });
});
