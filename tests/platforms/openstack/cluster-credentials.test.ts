import assert from "node:assert/strict";
import { parse, stringify } from "yaml";
import { readCloud } from "../../../platforms/openstack/clouds";
import { credentialsData, keptCredentials, missingDomain } from "../../../platforms/openstack/cluster-credentials";
import { openSession } from "../../../sandbox/openstack/capo";
import { stackConcerns } from "../../../stacks/concerns";
import { readStackFile } from "../../../stacks/config/stack-file";
import { inCluster, inPool, problemsIn, stackFile } from "../../support/stacks";

const URL = "http://127.0.0.1:1/v3";
const DOMAINS = { user_domain_name: "Default", project_domain_name: "Default" };
const AUTH = { auth_url: URL, username: "me", password: "hidden-word", project_name: "p", ...DOMAINS };

const cloudsText = ({ auth, ...entry } = {}) =>
  stringify({ clouds: { openstack: { ...entry, auth: { ...AUTH, ...auth } } } });
const cloudOf = (entry) => readCloud({ cloud: "openstack", cloudsYaml: cloudsText(entry) });
const secretOf = (entry) => credentialsData(cloudOf(entry))["clouds.yaml"];

function concernsOf(changes, files) {
  const { platform, config } = readStackFile(stackFile(changes, files));
  return stackConcerns(platform, config);
}

describe("a cluster's clouds.yaml", () => {
  it("gives Cluster API the deployer's region and check of certificates", () => {
    for (const [entry, session] of [
      [{}, { region: undefined, checksTls: true }],
      [
        { regions: ["Two", "One"], insecure: true },
        { region: "Two", checksTls: false },
      ],
      [
        { regions: [{ name: "Two" }], verify: "no" },
        { region: "Two", checksTls: false },
      ],
      [
        { regions: ["Two", "One"], region_name: "One", verify: "yes" },
        { region: "One", checksTls: true },
      ],
    ]) {
      assert.deepEqual(openSession(secretOf(entry), "openstack"), session);
    }
  });

  it("names the user and the project in a way that Cluster API accepts", () => {
    for (const auth of [
      { user_id: "1" },
      { user_id: "1", username: undefined },
      { user_id: "1", user_domain_name: undefined, project_domain_name: undefined, domain_name: "Staff" },
      { user_domain_id: "default" },
      { domain_id: "default" },
      { user_domain_id: "default", user_domain_name: undefined, project_domain_name: undefined, domain_name: "Staff" },
      { user_domain_name: undefined, project_domain_name: undefined, domain_id: "1", domain_name: "Staff" },
      { project_name: undefined, tenant_name: "p" },
    ]) {
      assert.throws(() => openSession(cloudsText({ auth }), "openstack"), /authentication err/);
      openSession(secretOf({ auth }), "openstack");
    }
  });

  it("names no file of the deployer's, and is otherwise the entry as it was typed", () => {
    const entry = { interface: "internal", identity_api_version: 3 };
    assert.deepEqual(parse(secretOf({ ...entry, cert: "/a", key: "/b", profile: "c" })), parse(cloudsText(entry)));
  });

  it("is said to lack a domain exactly where Cluster API needs one", () => {
    const none = { user_domain_name: undefined, project_domain_name: undefined };
    const lacking = [none, { user_domain_name: undefined }, { project_domain_name: undefined }];
    for (const auth of lacking) {
      assert.throws(() => openSession(secretOf({ auth }), "openstack"), /DomainID or DomainName/);
      assert.match(missingDomain(cloudOf({ auth })), /_domain_name: Default/);
    }
    for (const more of [{ default_domain: "default" }, { user_id: "1", project_id: "2" }]) {
      openSession(secretOf({ auth: { ...none, ...more } }), "openstack");
      assert.equal(missingDomain(cloudOf({ auth: { ...none, ...more } })), undefined);
    }
  });

  it("sends no running cluster to a region that was only inferred", () => {
    const [entry, warnings] = [{ regions: ["Two"] }, []];
    const over = (wanted, live) => keptCredentials(cloudOf(wanted), live, (message) => warnings.push(message));
    assert.equal(over(entry, secretOf(entry)), undefined);
    assert.equal(over({ ...entry, region_name: "Two" }, cloudsText(entry)), undefined);
    assert.deepEqual(warnings, []);

    const rotated = { ...entry, auth: { password: "next" } };
    assert.deepEqual(parse(over(rotated, cloudsText(entry))["clouds.yaml"]), parse(cloudsText(rotated)));
    assert.match(warnings.join(), /add `region_name: Two`/);
  });
});

describe("credentials that work only on the deployer's machine", () => {
  const UNFIT = [
    [{ auth_type: "v3oidcpassword" }, /auth_type v3oidcpassword/],
    [{ auth_type: "v3samlpassword" }, /auth_type v3samlpassword/],
    [{ auth_type: "v3multifactor", auth: { passcode: "1" } }, /auth_type v3multifactor/],
    [{ auth_type: "token", auth: { password: undefined, token: "hidden-word" } }, /token, which expires/],
    [{ auth: { token: "hidden-word" } }, /token, which expires/],
    [{ auth: { trust_id: "1" } }, /trust_id/],
    [{ cert: "me.crt", key: "me.key" }, /client certificate/],
  ];

  it("are refused for a new cluster, wherever the cluster gets them from", () => {
    for (const [entry, expected] of UNFIT) {
      const mine = { cloudsFile: "mine.yaml" };
      for (const changes of [
        { openstack: mine },
        { openstack: { clusterCredentials: mine } },
        inCluster({ credentials: mine }),
      ]) {
        const [{ key, message, refusedIfNew }, ...others] = concernsOf(changes, { "mine.yaml": cloudsText(entry) });
        assert.deepEqual([key, refusedIfNew, others], ["clusters.web.credentials", true, []]);
        assert.match(message, expected);
        assert.match(message, /^the cloud "openstack" .*openstack\.clusterCredentials/);
        assert.doesNotMatch(message, /hidden-word/);
      }
    }
  });

  it("pass if no cluster gets them", () => {
    const files = { "mine.yaml": cloudsText({ auth: { token: "t" } }) };
    const openstack = { cloudsFile: "mine.yaml" };
    assert.deepEqual(
      concernsOf({ openstack: { ...openstack, clusterCredentials: { cloudsFile: "clouds.yaml" } } }, files),
      [],
    );
    assert.deepEqual(concernsOf({ openstack, ...inCluster({ suppliedObjects: ["cloudCredentials"] }) }, files), []);
  });

  it("are named when single sign-on leaves the entry with no password", () => {
    const entry = { auth_type: "v3oidcaccesstoken", auth: { password: undefined, access_token: "t" } };
    assert.match(
      problemsIn(stackFile({}, { "clouds.yaml": cloudsText(entry) }))[0],
      /auth_type v3oidcaccesstoken.*clusterCredentials/,
    );
  });
});

describe("a pool's availability zone", () => {
  it("is refused for a new pool that is upgraded in place, also through overrides", () => {
    const refused = (pool) => concernsOf(inPool(pool)).flatMap(({ key, refusedIfNew }) => (refusedIfNew ? key : []));
    const at = "clusters.web.nodePools.general";
    assert.deepEqual(refused({ availabilityZone: "a" }), []);
    assert.deepEqual(refused({ upgradeType: "InPlace" }), []);
    assert.deepEqual(refused({ availabilityZone: "a", upgradeType: "InPlace" }), [`${at}.availabilityZone`]);
    const overrides = { management: { upgradeType: "InPlace" }, platform: { openstack: { availabilityZone: "a" } } };
    assert.deepEqual(refused({ overrides }), [`${at}.overrides.platform.openstack.availabilityZone`]);
  });
});
