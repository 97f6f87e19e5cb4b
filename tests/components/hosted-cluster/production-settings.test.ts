import assert from "node:assert/strict";
import { planCluster } from "../../../components/hosted-cluster/manifest";
import { readStackFile } from "../../../stacks/config/stack-file";
import { selfSigned } from "../../support/certificate";
import { assertConcerns } from "../../support/concerns";
import { inCluster, problemsIn, stackFile } from "../../support/stacks";

const issuerURL = "https://sso.example.com/realms/main";
const CONSOLE = { clientID: "web-console", clientSecret: "hidden-word" };
const OIDC = { issuerURL, console: CONSOLE };

function planOf(cluster, files) {
  const { config } = readStackFile(stackFile(inCluster(cluster), files));
  const { manifest, attachments } = planCluster("web", config.clusters.web, { spec: () => ({}), rules: [] });
  return { spec: manifest.spec, objects: Object.fromEntries(attachments.map((one) => [one.name, one])) };
}

describe("a cluster's production settings", () => {
  it("reach the spec, where overrides win", () => {
    const audit = { profile: "WriteRequestBodies", customRules: [{ group: "bots", profile: "None" }] };
    const autoscaling = { maxNodesTotal: 9, maxNodeProvisionTime: "20m", scaleDown: { delayAfterAddSeconds: 0 } };
    const keys = { channel: "stable-4.20", audit, autoscaling };
    const { spec } = planOf(keys);
    assert.deepEqual({ channel: spec.channel, ...spec.configuration.apiServer, autoscaling: spec.autoscaling }, keys);
    const overridden = planOf({ ...keys, overrides: { channel: "fast-4.20", autoscaling: { maxNodesTotal: 3 } } }).spec;
    assert.deepEqual([overridden.channel, overridden.autoscaling], ["fast-4.20", { ...autoscaling, maxNodesTotal: 3 }]);
  });

  it("add nothing to a cluster that has none", () => {
    const { channel, autoscaling, configuration } = planOf({}).spec;
    assert.deepEqual([channel, autoscaling, configuration], [undefined, undefined, undefined]);
  });

  it("give an OIDC provider, with its CA and its secret in objects of their own", () => {
    const { cert } = selfSigned();
    const claims = {
      usernameClaim: "email",
      usernamePrefix: "sso:",
      groupsClaim: "groups",
      requiredClaims: { org: "a" },
    };
    const clients = { console: { clientID: "web-console", clientSecretFile: "secret" }, cli: { clientID: "web-cli" } };
    const files = { secret: "hidden-word\r\n", ca: cert };
    const { spec, objects } = planOf({ externalOIDC: { issuerURL, caFile: "ca", ...claims, ...clients } }, files);
    const client = (componentName, name) => ({
      componentName,
      componentNamespace: "openshift-console",
      clientID: `web-${componentName}`,
      clientSecret: { name },
    });
    assert.deepEqual(spec.configuration.authentication, {
      type: "OIDC",
      oidcProviders: [
        {
          name: "external",
          issuer: {
            issuerURL,
            audiences: ["web-cli", "web-console"],
            issuerCertificateAuthority: { name: "web-oidc-ca" },
          },
          claimMappings: {
            username: { claim: "email", prefixPolicy: "Prefix", prefix: { prefixString: "sso:" } },
            groups: { claim: "groups" },
          },
          claimValidationRules: [{ type: "RequiredClaim", requiredClaim: { claim: "org", requiredValue: "a" } }],
          oidcClients: [client("cli", ""), client("console", "web-oidc-console")],
        },
      ],
    });
    const { "web-oidc-console": secret, "web-oidc-ca": ca } = objects;
    assert.deepEqual([secret.kind, secret.data], ["Secret", { clientSecret: "hidden-word" }]);
    assert.deepEqual([ca.kind, ca.data], ["ConfigMap", { "ca-bundle.crt": cert }]);
  });

  const rule = { group: "bots", profile: "None" };
  const REFUSED = [
    [{ channel: "stable 4.20" }, /^channel: "stable 4.20" is not a channel/],
    [{ audit: { customRules: [rule, rule] } }, /^audit.customRules.1.group: is that of an earlier rule/],
    [{ autoscaling: { scaling: "ScaleUpOnly", scaleDown: {} } }, /^autoscaling.scaleDown: has no effect/],
    [{ autoscaling: { maxNodeProvisionTime: "soon" } }, /^autoscaling.maxNodeProvisionTime: "soon" is not a duration/],
    [{ externalOIDC: { ...OIDC, issuerURL: "https://me:hidden-word@sso.example" } }, /^externalOIDC.issuerURL: is not/],
    [{ externalOIDC: { ...OIDC, issuerURL: `${issuerURL}/.well-known/openid-configuration` } }, /discovery document/],
    [{ externalOIDC: { issuerURL } }, /^externalOIDC.audiences: is required/],
    [{ externalOIDC: { ...OIDC, audiences: ["a", "a"] } }, /^externalOIDC.audiences: has an entry twice/],
    [{ externalOIDC: { ...OIDC, groupsPrefix: "sso:" } }, /^externalOIDC.groupsPrefix: has no effect/],
    [{ externalOIDC: { issuerURL, console: { clientID: "a" } } }, /^externalOIDC.console.clientSecret: is required/],
    [{ externalOIDC: "yes" }, /^externalOIDC: is not a map/],
    [
      { externalOIDC: OIDC, identityProviders: { local: { htpasswd: { fileData: "a:b" } } } },
      /^externalOIDC: is set together with identityProviders/,
    ],
  ];
  for (const [cluster, pattern] of REFUSED) {
    it(`are refused with ${pattern.source}`, () => {
      const problems = problemsIn(stackFile(inCluster(cluster)));
      assert.equal(problems.length, 1, problems.join("\n"));
      assert.match(problems[0].replace("clusters.web.", ""), pattern);
      assert.doesNotMatch(problems[0], /hidden-word/);
    });
  }

  it("warn of what would silently not work", () => {
    assertConcerns({ channel: "stable-4.21", externalOIDC: OIDC });
    assertConcerns({ channel: "eus-4.18" }, /^warned channel: does not hold 4.20.4.* Set eus-4.20/);
    assertConcerns(
      { externalOIDC: { ...OIDC, audiences: ["a"] } },
      /^warned externalOIDC.audiences: lacks "web-console"/,
    );
    assertConcerns({ externalOIDC: { issuerURL, audiences: ["a"] } }, /^warned externalOIDC.console: is not set/);
    const oauth = { identityProviders: [{ name: "local", type: "HTPasswd" }] };
    assertConcerns(
      { externalOIDC: OIDC, overrides: { configuration: { oauth } } },
      /^warned overrides.* has no effect/,
    );
    const nodePools = { general: { autoScaling: { min: 3, max: 9 } } };
    assertConcerns({ nodePools, autoscaling: { maxNodesTotal: 4 } });
    assertConcerns({ nodePools, autoscaling: { maxNodesTotal: 3 } }, /^warned autoscaling.maxNodesTotal: is 3/);
  });
});

describe("a cluster's proxy and identity providers", () => {
  it("take noProxy as a list, and the proxy's URL from a file", () => {
    const proxy = { httpProxyFile: "url", noProxy: [".example.com", "10.0.0.0/8"] };
    assert.deepEqual(planOf({ proxy }, { url: "http://proxy.example\n" }).spec.configuration.proxy, {
      httpProxy: "http://proxy.example",
      noProxy: ".example.com,10.0.0.0/8",
    });
    assert.match(problemsIn(stackFile(inCluster({ proxy: { noProxy: [] } })))[0], /noProxy: is an empty list/);
    assert.match(problemsIn(stackFile(inCluster({ proxy: { noProxy: [{ secure: "x" }] } })))[0], /not kept secret/);
  });

  const ldap = (keys) => ({ identityProviders: { dir: { ldap: { url: "ldaps://a/b", bindDN: "cn=a", ...keys } } } });

  it("drop the line end of a password's file, and keep a given password as it is", () => {
    const passwordOf = (keys) => planOf(ldap(keys), { word: "a b \n" }).objects["web-idp-dir-bindpassword"].data;
    assert.deepEqual(passwordOf({ bindPasswordFile: "word" }), { bindPassword: "a b " });
    assert.deepEqual(passwordOf({ bindPassword: "a\n" }), { bindPassword: "a\n" });
  });

  it("warn of a password in plain text", () => {
    const { warnings } = readStackFile(stackFile(inCluster(ldap({ bindPassword: "hidden-word" }))));
    assert.deepEqual(
      warnings.map(({ key }) => key),
      ["clusters.web.identityProviders.dir.ldap.bindPassword"],
    );
  });
});
