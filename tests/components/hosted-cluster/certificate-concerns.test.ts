import assert from "node:assert/strict";
import { apiCertificateConcerns, clusterConcerns } from "../../../components/hosted-cluster/concerns";
import { namedClusterSchema } from "../../../components/hosted-cluster/settings";
import { UNREADABLE_SECRET } from "../../../components/input/schema";
import { selfSigned } from "../../support/certificate";
import { PULL_SECRET } from "../../support/stacks";

describe("the API's certificates", () => {
  let outside, wildcard, internal;
  before(() => {
    outside = selfSigned("DNS:public.example.net", "common.example.net");
    wildcard = selfSigned("DNS:other.example.net,DNS:*.web.example.com,IP:2001:db8::5");
    internal = selfSigned("DNS:*.web.hypershift.local,DNS:kubernetes.default.svc,IP:172.31.0.1");
  });
  const cluster = ({ cert, key }, entry = {}, more = {}) =>
    namedClusterSchema().parse({
      ...{ name: "web", baseDomain: "example.com", release: "4.20.4", pullSecret: PULL_SECRET, ...more },
      apiCertificates: { front: { certificate: cert, privateKey: key, ...entry } },
    });
  const covered = (concerns) => concerns.map(({ message }) => /^covers (\S+),/.exec(message)[1]);
  const publishedAt = (hostname) => ({
    overrides: {
      services: [
        { service: "APIServer", servicePublishingStrategy: { type: "LoadBalancer", loadBalancer: { hostname } } },
      ],
    },
  });

  it("may not cover a name or an address that nodes use", () => {
    const names = ["api.web.example.com", "deep.api.web.example.com", "web.example.com", "2001:db8::5", "192.0.2.1"];
    const concerns = apiCertificateConcerns(cluster(wildcard), names);
    assert.deepEqual(covered(concerns), ["api.web.example.com", "2001:db8::5"]);
    assert.ok(concerns.every(({ key, refusedIfNew }) => key === "apiCertificates.front" && refusedIfNew));
    assert.deepEqual(apiCertificateConcerns(cluster(outside), names), []);
  });

  it("count for their `names` and for all that they hold, and for their common name without `names`", () => {
    const names = ["api.web.example.com", "public.example.net", "common.example.net"];
    assert.deepEqual(
      covered(apiCertificateConcerns(cluster(outside, { names: [names[0]] }), names)),
      names.slice(0, 2),
    );
    assert.deepEqual(covered(apiCertificateConcerns(cluster(outside), names)), names.slice(1));
  });

  it("may not cover what every API's own certificate holds", () => {
    assert.deepEqual(covered(clusterConcerns(cluster(internal))), [
      "kubernetes.default.svc",
      "api.web.hypershift.local",
      "172.31.0.1",
    ]);
  });

  it("are judged by the name that overrides publish, in place of the platform's", () => {
    const moved = cluster(wildcard, {}, publishedAt("api.example.org"));
    assert.deepEqual([...clusterConcerns(moved), ...apiCertificateConcerns(moved, ["api.web.example.com"])], []);
    assert.deepEqual(covered(clusterConcerns(cluster(outside, {}, publishedAt("public.example.net")))), [
      "public.example.net",
    ]);
  });

  it("are those that overrides name, where they do", () => {
    const servingCerts = { namedCertificates: [{ names: ["*.example.org"] }] };
    const settings = cluster(outside, {}, { overrides: { configuration: { apiServer: { servingCerts } } } });
    assert.deepEqual(covered(apiCertificateConcerns(settings, ["api.example.org", "public.example.net"])), [
      "api.example.org",
    ]);
  });

  it("only get a warning where the operator is told not to compare them", () => {
    const annotations = { "hypershift.openshift.io/skip-kas-conflict-san-validation": "true" };
    const [concern] = apiCertificateConcerns(cluster(outside, {}, { annotations }), ["public.example.net"]);
    assert.equal(concern.refusedIfNew, false);
  });

  it("need the key of the chain's first certificate", () => {
    const messages = (cert, key) =>
      clusterConcerns(cluster({ cert, key }))
        .map(({ message }) => message)
        .join();
    assert.match(messages(outside.cert, wildcard.key), /does not belong/);
    assert.match(messages(wildcard.cert + outside.cert, outside.key), /belongs to certificate 2/);
    assert.equal(messages(outside.cert + wildcard.cert, outside.key), "");
    assert.equal(messages(outside.cert, UNREADABLE_SECRET), "");
  });
});
