import assert from "node:assert/strict";
import { KubeApi } from "../../../components/kubernetes/api";
import { HOSTED_CLUSTER } from "../../../components/kubernetes/objects";
import { Watches } from "../../../components/kubernetes/watch";
import { waiting } from "../../../components/management/progress";
import { follow } from "../../../components/management/wait";
import { apiOf, liveCluster, livePod, livePool, UNSCHEDULABLE } from "../../support/live-fleet";
import { kubeconfigFor } from "../../support/plain-kubeconfig";
import { useServer } from "../../support/server";

describe("a wait that times out", () => {
  const broken = { when: { ValidMachineConfig: [false, "ValidationFailed"] } };
  const pools = [livePool("web", broken), livePool("web", { ...broken, metadata: { name: "web-other" } })];
  const state = { objects: [liveCluster("web"), ...pools, livePod("etcd-0", UNSCHEDULABLE)], requests: [] };
  const server = useServer(apiOf(state));

  async function message(refused, onLook = () => {}) {
    state.refused = refused;
    const api = await KubeApi.connect({ kubeconfig: kubeconfigFor(server.url) });
    const limits = { controlPlane: "45m", version: "2h", nodes: "2h", delete: "90m" };
    const wait = {
      ...{ subject: "pool web-general", timeout: { key: "timeouts.nodes", duration: "1s" } },
      of: { ...HOSTED_CLUSTER, namespace: "clusters", name: "web" },
      diagnosed: { namespace: "clusters", cluster: "web", pool: "web-general", limits },
      assess: () => (onLook(), waiting("starting")),
    };
    const { ok, error } = await follow(new Watches(api), wait, "1s", api);
    assert.equal(ok, false);
    assert.match(error.message, /^pool web-general: not done after 1s: starting\. Run .* timeouts\.nodes\.\n/);
    return error.message;
  }

  // Each look moves the clock on, so that no test has to wait for a limit.
  const realNow = Date.now;
  const skip = (ms) => {
    const before = Date.now;
    Date.now = () => before() + ms;
  };
  afterEach(() => void (Date.now = realNow));

  it("adds the diagnosis of its own pool, and what it may not read", async () => {
    const text = await message({ machines: 403 }, () => skip(1000));
    assert.match(
      text,
      /status clusters\/web.*\n {2}- pod etcd-0: is pending.*\n {2}- pool web-general: ValidMachineConfig/,
    );
    assert.match(text, /Could not read the Machines in the namespace clusters-web: this identity may not list them/);
    assert.doesNotMatch(text, /web-other/);
  });

  const CLUSTER = "/apis/hypershift.openshift.io/v1beta1/namespaces/clusters/hostedclusters/web";

  it("still reports the timeout if the diagnosis fails", async () => {
    assert.match(await message({ [CLUSTER]: 500 }, () => skip(1000)), /Could not be read: hostedclusters is refused/);
  });

  it("still reports the timeout if the diagnosis gets no answer", async () => {
    const text = await message({ pods: "silence" }, () => (skip(1000), setTimeout(() => skip(10_000), 10)));
    assert.match(text, /Could not be read: no answer came in time/);
  });
});
