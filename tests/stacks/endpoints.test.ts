import assert from "node:assert/strict";
import { stackConcerns } from "../../stacks/concerns";
import { readStackFile } from "../../stacks/config/stack-file";
import { selfSigned } from "../support/certificate";
import { exampleFile, graphOf } from "../support/graph";
import { stackFile } from "../support/stacks";

function linesOf(file) {
  const { platform, config } = readStackFile(file);
  return stackConcerns(platform, config).map(
    ({ key, message, refusedIfNew }) => `${refusedIfNew ? "refused" : "warned"} ${key}: ${message}`,
  );
}

const BASICS = { baseDomain: "example.com", release: "4.20.4" };

function concernsOf(clusters, more = {}) {
  const all = Object.entries(clusters).map(([name, keys]) => [name, { ...BASICS, nodePools: null, ...keys }]);
  return linesOf(stackFile({ ...more, clusters: { web: null, ...Object.fromEntries(all) } }));
}

const onAgents = (clusters, more) =>
  concernsOf(clusters, { platform: "agent", openstack: null, management: null, ...more });
const subjects = (lines) => lines.map((line) => line.split(": ")[0]).sort();
const overridden = (service, servicePublishingStrategy) => ({
  overrides: { services: [{ service, servicePublishingStrategy }] },
});
const nodePort = (port, address = "192.0.2.10") => ({ type: "NodePort", nodePort: { address, port } });

describe("the endpoints of a stack's clusters", () => {
  it("may not share a node port, whatever their services and addresses are", () => {
    const lines = onAgents({
      a: { apiServerAddress: "192.0.2.10", services: { APIServer: { port: 31000 } } },
      b: { apiServerAddress: "192.0.2.11", services: { Ignition: { port: 31000 } } },
      c: { apiServerAddress: "192.0.2.10", services: { APIServer: { port: 31001 } } },
    });
    assert.deepEqual(subjects(lines), [
      "refused clusters.a.services.APIServer.port",
      "refused clusters.b.services.Ignition.port",
    ]);
    assert.match(lines[0], /node port 31000, as clusters\.b\.services\.Ignition\.port does/);
  });

  it("may not share a hostname, as a Route, a load balancer or the API's second name", () => {
    const lines = onAgents({
      a: { services: { OAuthServer: { hostname: "x.example.com" } } },
      b: { services: { APIServer: { hostname: "x.example.com" } } },
      c: overridden("Ignition", { type: "Route", route: { hostname: "X.example.com" } }),
      d: { kubeAPIServerDNSName: "x.example.com" },
      e: { kubeAPIServerDNSName: "x.example.com", apiServerAddress: "192.0.2.10" },
    });
    assert.deepEqual(subjects(lines), [
      "refused clusters.a.services.OAuthServer.hostname",
      "refused clusters.b.services.APIServer.hostname",
      "refused clusters.c.overrides.services.Ignition.hostname",
      "refused clusters.d.kubeAPIServerDNSName",
    ]);
  });

  it("are those of `overrides` where that has any, on every platform", () => {
    const shared = overridden("APIServer", nodePort(31000));
    assert.deepEqual(subjects(concernsOf({ a: shared, b: shared })), [
      "refused clusters.a.overrides.services.APIServer.port",
      "refused clusters.b.overrides.services.APIServer.port",
    ]);
    const unused = { apiServerAddress: "172.31.0.9", services: { APIServer: { port: 80 } } };
    const free = { ...unused, ...overridden("APIServer", nodePort(0)) };
    assert.deepEqual(onAgents({ a: free, b: free }), []);
  });

  it("get a warning for a node port outside the usual range", () => {
    const ports = { APIServer: { port: 29999 }, Ignition: { port: 30000 }, Konnectivity: { port: 32767 } };
    const services = { ...ports, OAuthServer: { port: 32768 } };
    const [api, oauth, ...others] = onAgents({ a: { apiServerAddress: "192.0.2.10", services } });
    assert.match(api, /^warned clusters\.a\.services\.APIServer\.port: 29999 is outside.*serviceNodePortRange/);
    assert.match(oauth, /^warned clusters\.a\.services\.OAuthServer\.port: 32768 is outside.*later\.$/);
    assert.deepEqual(others, []);
    assert.deepEqual(subjects(concernsOf({ a: overridden("Ignition", nodePort(443)) })), [
      "warned clusters.a.overrides.services.Ignition.port",
    ]);
  });

  it("may not lie inside the cluster's pod or service network", () => {
    const dual = { clusterNetwork: ["10.132.0.0/14", "fd01::/48"], serviceNetwork: ["172.31.0.0/16", "fd02::/112"] };
    const lines = onAgents({
      a: { apiServerAddress: "172.31.200.1" },
      b: { apiServerAddress: "192.0.2.10", services: { Konnectivity: { address: "10.135.0.1" } } },
      c: { apiServerAddress: "fd01::10", networking: dual },
      d: { apiServerAddress: "172.31.200.1", networking: { serviceNetwork: ["172.29.0.0/16"] } },
      e: overridden("APIServer", nodePort(0, "10.132.0.9")),
      f: { dnsTargets: { api: ["172.31.0.9"], apps: ["10.132.0.9"] } },
    });
    assert.deepEqual(subjects(lines), [
      "refused clusters.a.apiServerAddress",
      "refused clusters.b.services.Konnectivity.address",
      "refused clusters.c.apiServerAddress",
      "refused clusters.e.overrides.services.APIServer.address",
      "refused clusters.f.dnsTargets.api",
      "refused clusters.f.dnsTargets.apps",
    ]);
  });

  it("may have no custom certificate for the name under which nodes reach the API", () => {
    const { cert: certificate, key: privateKey } = selfSigned("DNS:api.a.example.com");
    const apiCertificates = { public: { certificate, privateKey } };
    const judged = (keys) => subjects(onAgents({ a: { apiCertificates, ...keys } }));
    const refusal = ["refused clusters.a.apiCertificates.public"];
    assert.deepEqual(judged({ apiServerAddress: "api.a.example.com" }), refusal);
    assert.deepEqual(judged({ services: { APIServer: { hostname: "api.a.example.com" } } }), refusal);
    assert.deepEqual(judged({ apiServerAddress: "192.0.2.10" }), []);
  });
});

describe("the names of clusters that the engine imports", () => {
  it("may not be namespaces in use", () => {
    const lines = onAgents({
      clusters: {},
      a: { agentNamespace: "a" },
      b: { namespace: "c" },
      c: {},
      "clusters-c": {},
      "clusters-c-agents": {},
      hypershift: {},
      "multicluster-engine": {},
      default: {},
      d: { namespace: "local-cluster" },
    });
    const refused =
      "a c clusters clusters-c clusters-c-agents clusters-c-agents clusters-c.agentNamespace d.namespace default hypershift multicluster-engine";
    assert.deepEqual(
      subjects(lines),
      refused.split(" ").map((key) => `refused clusters.${key}`),
    );
  });

  it("are judged on any platform that has the engine, and on none that has not", () => {
    const withSource = (source) => subjects(concernsOf({ clusters: {} }, { management: { operator: { source } } }));
    assert.deepEqual([withSource("mce"), withSource("existing")], [["refused clusters.clusters"], []]);
  });
});

describe("the records of a cluster of Agents", () => {
  const hosts = (count) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`w${index}`, { mac: `52:54:00:00:00:0${index}` }]));
  const twice = { infrastructureAvailabilityPolicy: "HighlyAvailable" };

  it("give a warning unless every address of `*.apps` has a router", () => {
    const warns = (pool, keys = {}, otherPools = {}) =>
      subjects(onAgents({ a: { nodePools: { pool, ...otherPools }, ...keys } })).includes(
        "warned clusters.a.dnsTargets.apps",
      );
    assert.equal(warns({ hosts: hosts(1) }), false);
    assert.equal(warns({ hosts: hosts(2) }), true);
    assert.equal(warns({ hosts: hosts(2) }, twice), false);
    assert.equal(warns({ hosts: hosts(3) }, twice), true);
    assert.equal(warns({ hosts: hosts(2), replicas: 1 }, twice), true, "a spare host has no router");
    assert.equal(warns({ hosts: hosts(1) }, {}, { others: { replicas: 1 } }), true, "it may run on another's Agent");
    assert.equal(warns({ hosts: hosts(3) }, { dnsTargets: { apps: ["192.0.2.80"] } }), false);
    assert.equal(warns({ hosts: hosts(3), replicas: 0 }), false);
  });

  it("must hold the names that hosts look up, if a DNS service publishes them", () => {
    const tsig = { name: "k", secret: "c2VjcmV0" };
    const dns = { provider: "rfc2136", zone: "example.com", server: "192.0.2.53", tsig };
    const named = { apiServerAddress: "mgmt.example.com" };
    const [refusal] = onAgents({ a: { ...named, baseDomainPrefix: "prod" } }, { dns });
    assert.match(
      refusal,
      /^refused clusters\.a\.baseDomainPrefix: .*api\.a\.example\.com, api-int\.a\.example\.com, cons/,
    );
    const lines = onAgents(
      {
        a: { ...named, overrides: { configuration: { ingress: { domain: "shop.example.com" } } } },
        b: { baseDomainPrefix: "none" },
        c: { baseDomainPrefix: "prod", apiServerAddress: "192.0.2.10" },
        d: named,
      },
      { dns },
    );
    assert.deepEqual(subjects(lines), [
      "refused clusters.a.overrides.configuration.ingress.domain",
      "warned clusters.b.baseDomainPrefix",
    ]);
    assert.deepEqual(onAgents({ a: { ...named, baseDomainPrefix: "prod" } }), []);
  });

  it("hold those names too where no DNS service publishes them", async function () {
    this.timeout(60_000);
    const web = {
      baseDomainPrefix: "prod",
      apiServerAddress: "mgmt.example.com",
      nodePools: { general: { flavor: null } },
    };
    const file = stackFile({ platform: "libvirt", openstack: null, management: null, libvirt: {}, clusters: { web } });
    const graph = (await graphOf(file)).map(({ id }) => id).join("\n");
    for (const role of ["api-api", "api-hosts-api", "api-hosts-api-int", "apps-apps", "apps-hosts-console"])
      assert.match(graph, new RegExp(`web-dns-${role}-(a|cname)\\b`));
  });

  it("give a warning for a domain that hosts refuse to look up", () => {
    const baseDomain = "192.0.2.7.nip.io";
    const lines = onAgents({
      a: { baseDomain },
      b: { baseDomain, apiServerAddress: "192.0.2.7" },
      c: { baseDomain: "192-0-2-7.nip.io" },
    });
    assert.deepEqual(subjects(lines), ["warned clusters.a.baseDomain"]);
  });

  for (const example of ["agent-powervs", "agent-heterogeneous"])
    it(`give examples/${example} no concern`, () => assert.deepEqual(linesOf(exampleFile(example)), []));
});
