import assert from "node:assert/strict";
import { diagnose } from "../../../components/diagnosis/diagnose";
import { printable } from "../../../components/diagnosis/finding";
import * as live from "../../support/live-fleet";

const { ago, conditions, liveCluster, liveMachine, livePod, livePool, rollout } = live;
const limits = { controlPlane: "45m", version: "2h", nodes: "2h", delete: "90m" };

function lines({ cluster = liveCluster("web"), pools = [livePool("web")], ...more }) {
  const findings = diagnose({ cluster, pools, ...more }, { now: Date.now(), limits });
  return findings.map(({ level, subject, message }) => `${level} ${subject}: ${message}`);
}

function assertLines(facts, expected) {
  const found = lines(facts);
  assert.equal(found.length, expected.length, found.join("\n"));
  expected.forEach((pattern, index) => assert.match(found[index], pattern));
}

const isHealthy = (facts) => !lines(facts).some((line) => line.startsWith("fault"));

describe("a diagnosis", () => {
  it("finds nothing in a healthy cluster", () => assertLines({}, []));

  it("puts causes before their effects, and says a message once", () => {
    const when = {
      ValidIDPConfiguration: [false, "IDPConfigurationError", "no route"],
      ClusterVersionSucceeding: [false, "ClusterOperatorDegraded", "Cluster operator dns is degraded"],
      Available: [false, "EtcdWaitingForQuorum", "Waiting for etcd to reach quorum"],
      KubeAPIServerAvailable: [false, "WaitingForAvailable", "Waiting for Kube APIServer deployment"],
      EtcdAvailable: [false, "EtcdWaitingForQuorum", "Waiting for etcd to reach quorum"],
      ValidConfiguration: [false, "InvalidConfiguration", "bad CIDR"],
      EtcdRecoveryActive: [false],
      AutoNodeEnabled: [false, "AutoNodeNotConfigured"],
    };
    const pools = [
      livePool("web", { when: { AllNodesHealthy: [false, "NodeConditionsFailed", "1 of 2\nMachine a"] } }),
    ];
    assertLines({ cluster: liveCluster("web", { when }), pools, pods: [livePod("etcd-0", live.UNSCHEDULABLE)] }, [
      /^fault cluster: ValidConfiguration=False/,
      /^fault cluster: EtcdAvailable=False .* quorum$/,
      /^fault cluster: KubeAPIServerAvailable=False/,
      /^fault cluster: Available=False \(EtcdWaitingForQuorum\)$/,
      /^info pod etcd-0: is pending \(Unschedulable\): 0\/3 nodes/,
      /^fault pool web-general: AllNodesHealthy=False .*: 1 of 2 Machine a$/,
      /^fault cluster: ClusterVersionSucceeding=False/,
      /^warning cluster: ValidIDPConfiguration=False/,
    ]);
  });

  it("gives the cause of a blocked upgrade, and ignores one that nobody asked for", () => {
    const objects = { ClusterVersionUpgradeable: [false, "AdminAckRequired", "acknowledge"] };
    assertLines({ cluster: liveCluster("web", { when: objects }) }, []);
    const when = { ...objects, Progressing: [false, "Blocked", "not upgradeable"] };
    assertLines({ cluster: liveCluster("web", { when }) }, [/^fault .*AdminAckRequired/, /^fault .*Blocked/]);
  });

  const starting = (minutes, spec) => ({
    pools: [],
    cluster: liveCluster("web", {
      ...{ history: [], spec, metadata: { creationTimestamp: ago(minutes) } },
      when: { Available: [false, "WaitingForAvailable"] },
    }),
  });
  const upgrading = (minutes, when) => ({
    cluster: liveCluster("web", { history: [rollout("4.21.0", "Partial", minutes), rollout("4.20.4")], when }),
  });
  const installing = (pools) => ({
    pools,
    cluster: liveCluster("web", {
      history: [rollout("4.20.4", "Partial")],
      when: { ClusterVersionSucceeding: [false, "ClusterOperatorsNotAvailable"] },
    }),
  });
  const written = (minutes) => ({
    managedFields: [{ manager: "pulumi", time: ago(minutes), fieldsV1: { "f:spec": {} } }],
  });
  const pool = (options) => ({ pools: [livePool("web", options)] });
  const short = (minutes, reason = "WaitingForInfrastructure") => ({
    ready: 1,
    when: { AllMachinesReady: [false, reason, "", minutes] },
  });
  const having = (when) => ({ cluster: liveCluster("web", { when }) });
  const lacking = (name, minutes) => ({
    Degraded: [true, "UnavailableReplicas", `${name} deployment has 1 unavailable replicas`, minutes],
  });
  const degraded = lacking("kube-apiserver", 20);
  const unreconciled = (minutes) => having({ ReconciliationSucceeded: [false, "ReconciliationError", "no", minutes] });
  const notReady = (minutes, more, reason = "NodeConditionsFailed") =>
    pool({ when: { AllNodesHealthy: [false, reason, "", minutes] }, ...more });
  const autoscaled = (min) => ({ autoScaling: { min, max: 5 } });
  const nodeDown = { AllNodesHealthy: [false, "NodeProvisioning,NodeConditionsFailed"] };
  const deleting = (minutes) => ({
    cluster: liveCluster("web", { metadata: { deletionTimestamp: ago(minutes) }, when: { Available: [false] } }),
  });

  for (const [name, healthy, facts] of [
    ["a control plane that is starting", true, starting(10)],
    ["a control plane that has not started in time", false, starting(50)],
    ["a cluster that was paused from the start", true, starting(50, { pausedUntil: "true" })],
    ["a cluster whose pause has ended", false, starting(50, { pausedUntil: ago(5) })],
    ["a cluster that no operator has seen", false, { cluster: { ...liveCluster("web"), status: undefined } }],
    ["an upgrade that lacks replicas", true, upgrading(30, degraded)],
    ["missing replicas outside an upgrade", false, { cluster: liveCluster("web", { when: degraded }) }],
    ["a replica that has just gone", true, having(lacking("kube-apiserver", 2))],
    ["a catalog that redeploys", true, having(lacking("redhat-operators-catalog", 20))],
    ["one failed reconcile", true, unreconciled(1)],
    ["reconciles that keep failing", false, unreconciled(20)],
    ["a pause", true, having({ ReconciliationActive: [false], Progressing: [false, "Blocked"] })],
    ["a node that joins an autoscaled pool", true, notReady(1, { spec: autoscaled(2) })],
    ["a node that is down below a pool's min", false, notReady(1, { spec: autoscaled(3) })],
    ["a node that joins a pool that was just written", true, notReady(1, { metadata: written(3) })],
    ["the last node of a pool that grows slowly", true, notReady(40, { ready: 1, metadata: written(40) })],
    ["a node that joins ahead of another", true, notReady(5, { ready: 0 }, "NodeConditionsFailed,NodeProvisioning")],
    ["a node that goes down after its pool has grown", false, notReady(1, { ready: 1, metadata: written(40) })],
    ["a failed first machine", false, pool({ ...short(1, "InstanceCreateFailed"), ready: 0, spec: autoscaled(0) })],
    ["an upgrade that takes too long", false, upgrading(130)],
    ["an upgrade that fails", false, upgrading(5, { ClusterVersionSucceeding: [false] })],
    ["a cluster with no pools", true, installing([])],
    ["a cluster whose pool is empty", true, installing([livePool("web", { replicas: 0 })])],
    ["an installation that does not end", false, installing([livePool("web")])],
    ["an old cluster that has just got nodes", true, installing([livePool("web", { metadata: written(10) })])],
    ["a pool that grows", true, pool(short(10))],
    ["a pool that grows, in Cluster API's newer words", true, pool(short(10, "InspectionFailed"))],
    ["a pool that does not grow", false, pool(short(130))],
    ["a machine that does not drain", false, pool({ ...short(130, "Draining"), ready: 2 })],
    ["a pool that was empty until just now", true, pool({ ...short(5000), metadata: written(10) })],
    ["a paused pool that is short", true, pool({ ...short(130), spec: { pausedUntil: "true" } })],
    ["an autoscaled pool within its bounds", true, pool({ ...short(130), spec: { autoScaling: { min: 1, max: 5 } } })],
    ["a machine that the cloud refuses", false, pool(short(1, "InstanceCreateFailed"))],
    ["a node that is down", false, pool({ when: nodeDown })],
    ["a node that is down during a roll", true, pool({ when: { ...nodeDown, UpdatingConfig: [true] } })],
    ["a roll that takes too long", false, pool({ when: { UpdatingConfig: [true, "AsExpected", "", 130] } })],
    ["a failed update in place", false, pool({ when: { UpdatingConfig: [false, "InplaceUpgradeFailed"] } })],
    ["a pool with a wrong config", false, pool({ when: { ValidMachineConfig: [false, "ValidationFailed"] } })],
    ["a cluster that is being deleted", true, deleting(10)],
    ["a deletion that does not end", false, deleting(100)],
  ]) {
    it(`takes ${name} for ${healthy ? "healthy" : "unhealthy"}`, () =>
      assert.equal(isHealthy(facts), healthy, lines(facts).join("\n")));
  }

  it("names the pods that fail by themselves first, and quotes no log", () => {
    const running = (container) => ({ phase: "Running", containerStatuses: [{ name: "main", ...container }] });
    const crashing = running({
      restartCount: 7,
      state: { waiting: { reason: "CrashLoopBackOff" } },
      lastState: { terminated: { reason: "OOMKilled", exitCode: 137, message: "the log" } },
    });
    const pods = [
      livePod("kube-apiserver-1", {
        phase: "Pending",
        initContainerStatuses: [{ name: "wait-for-etcd", state: { running: {} } }],
      }),
      livePod("catalog-1", running({ state: { waiting: { reason: "ImagePullBackOff", message: "Back-off" } } })),
      livePod("etcd-0", crashing),
      livePod("recovered-1", running({ ready: true, lastState: { terminated: { exitCode: 1 } } })),
      livePod("job-1", { phase: "Succeeded" }),
    ];
    assertLines({ pods }, [
      /etcd-0: container main is crashing \(CrashLoopBackOff\): 7 restarts, last with exit code 137 \(OOMKilled\)$/,
      /catalog-1: container main cannot start \(ImagePullBackOff\): Back-off$/,
      /kube-apiserver-1: is pending for 20m: its init container wait-for-etcd has not finished$/,
    ]);
    const many = Array.from({ length: 14 }, (_, index) => livePod(`p-${index}`, crashing));
    assert.equal(lines({ pods: many }).at(-1), "info pods: 4 more are not shown");
  });

  it("says why machines do not come or drain, in either form of Cluster API's conditions", () => {
    const leaving = { deletionTimestamp: ago(40) };
    const budget = "Drain not completed yet:\n* Pod shop/db-0: cannot evict pod";
    const unmet = conditions({ NodeHealthy: [false, "WaitingForNodeRef"], InfrastructureReady: [false, "Quota"] });
    const machines = [
      liveMachine("a", { phase: "Provisioning", conditions: unmet }),
      liveMachine(
        "b",
        { nodeRef: { name: "n1" }, conditions: conditions({ DrainingSucceeded: [false, "Draining", budget] }) },
        leaving,
      ),
      liveMachine(
        "c",
        { v1beta2: { conditions: conditions({ Deleting: [true, "WaitingForVolumeDetach"] }) } },
        leaving,
      ),
      liveMachine("d", { failureReason: "CreateError", failureMessage: "no such flavor" }),
      liveMachine("fine", { nodeRef: { name: "n2" }, conditions: conditions({ NodeHealthy: [true] }) }),
      liveMachine("of-another-pool", {}, { annotations: {} }),
    ];
    assertLines({ machines }, [
      /machine a: has had no node for 50m \(Provisioning\): InfrastructureReady=False \(Quota\)$/,
      /machine b \(node n1\): has been leaving for 40m: DrainingSucceeded=False .* shop\/db-0: cannot evict pod$/,
      /machine c: has been leaving for 40m: Deleting=True \(WaitingForVolumeDetach\)$/,
      /machine d: has failed: CreateError: no such flavor$/,
    ]);
  });
});

describe("a controller's text", () => {
  it("loses its credentials", () => {
    for (const text of [
      "proxyconnect http://me:hunter2@proxy:3128 failed",
      'Get "https://s3.example/etcd.db?X-Amz-Signature=hunter2": 403',
      "https://images.example/byapikey/hunter2/4.20/minimal.iso",
      "Authorization: Bearer hunter2hunter2hunter2",
      'body {"password":"hunter2"}',
      "client_secret=hunter2&x=1",
      "eyJhbGc.hunter2.c2ln",
      "-----BEGIN RSA PRIVATE KEY-----\nhunter2\n-----END RSA PRIVATE KEY-----",
    ])
      assert.doesNotMatch(printable(text), /hunter2/);
  });

  it("keeps an image's digest and a Secret's name", () => {
    const text = 'docker://quay.io/ocp@sha256:ab12: Secret "pull-secret" not found';
    assert.equal(printable(text), text);
  });

  it("is one short line that cannot steer a terminal", () => {
    assert.equal(printable("a\u001b[2J\r\n::error::b\u009b\u202ec"), "a [2J ::error::b c");
    assert.ok(printable("word ".repeat(100_000)).length < 710);
  });
});
