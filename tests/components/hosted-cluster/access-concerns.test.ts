import assert from "node:assert/strict";
import { labelFor } from "../../../components/hypershift/names";
import { selfSigned } from "../../support/certificate";
import { render } from "../../support/cli";
import { assertConcerns, concernsOf } from "../../support/concerns";
import { inCluster, problemsIn, SSH_KEY, stackFile } from "../../support/stacks";

const client = { clientID: "web", clientSecret: { secure: "v1:x" } };
const htpasswd = { htpasswd: { fileData: "admin:hash" } };

describe("identity providers", () => {
  const staff = (provider) => ({ identityProviders: { staff: provider } });
  const github = (more) => ({ github: { ...client, ...more } });
  const openID = (more) => ({ openID: { ...client, issuer: "https://sso.example.com/realms/a", ...more } });
  const ldap = (more) => ({ ldap: { url: "ldap://ldap.example.com/o=a?uid", ...more } });
  let ca;
  before(() => (ca = selfSigned().cert));

  it("are accepted as OpenShift accepts them", () => {
    for (const provider of [
      htpasswd,
      github({ organizations: ["example"] }),
      github({ teams: ["example/ops"] }),
      github({ hostname: "git.example.com", ca }),
      { ...github(), mappingMethod: "lookup" },
      openID({ extraScopes: ["email", "api://web/.default"] }),
      ldap({ insecure: true }),
      ldap({
        url: "ldaps://[2001:db8::1]/o=a?cn?one?(&(a=b)(c=*))",
        ca,
        bindDN: "cn=a",
        bindPassword: { secure: "v1:x" },
      }),
    ])
      assertConcerns(staff(provider));
  });

  it("are refused as OpenShift refuses them, at the key to correct", () => {
    for (const [provider, key] of [
      [github(), "github"],
      [github({ organizations: [] }), "github"],
      [github({ organizations: ["a"], teams: ["a/b"] }), "github.teams"],
      [github({ organizations: ["a/b"] }), "github.organizations"],
      [github({ teams: ["ops"] }), "github.teams"],
      [github({ hostname: "api.github.com" }), "github.hostname"],
      [github({ hostname: "https://git.example.com" }), "github.hostname"],
      [github({ organizations: ["a"], ca }), "github.ca"],
      [openID({ issuer: "http://sso.example.com" }), "openID.issuer"],
      [openID({ issuer: "https://sso.example.com/" }), "openID.issuer"],
      [openID({ issuer: "https://sso.example.com?tenant=a" }), "openID.issuer"],
      [openID({ extraScopes: ["email profile"] }), "openID.extraScopes"],
      [ldap({ url: "ldaps://ldap.example.com/o=a", insecure: true }), "ldap.insecure"],
      [ldap({ insecure: true, ca }), "ldap.insecure"],
      [ldap({ url: "ldap://ldap.example.com/o=a?uid?subtree" }), "ldap.url"],
      [ldap({ url: "ldap://ldap.example.com/o=a?uid?sub?a=b" }), "ldap.url"],
      [ldap({ url: "ldap://ldap.example.com/o=a?uid?sub?(a=b)?!x" }), "ldap.url"],
      [ldap({ bindDN: "cn=a" }), "ldap.bindDN"],
      [ldap({ bindPassword: "word" }), "ldap.bindPassword"],
      [ldap({ attributes: { name: ["cn"] } }), "ldap.attributes"],
    ])
      assertConcerns(staff(provider), RegExp(`^refused identityProviders.staff.${key}: `));
  });

  it("are those of overrides, where they replace the list", () => {
    const identityProviders = [
      { name: "a", ldap: { url: "ldap://h/o=a", attributes: { id: ["dn"] }, bindPassword: { name: "" } } },
      { name: "a", google: {} },
      { name: "b:c", gitlab: { url: "http://git.example.com" } },
    ];
    assertConcerns(
      { ...staff(github()), overrides: { configuration: { oauth: { identityProviders } } } },
      ...["1.name", "1.google", "2.name", "2.gitlab.url"].map((key) =>
        RegExp(`^refused overrides.*Providers.${key}: `),
      ),
    );
  });

  it("keep any name that OpenShift takes, and their objects get valid names that are all different", async () => {
    const names = ["local-users", "local_users", "Local Users", "local.users", "社内"];
    const identityProviders = Object.fromEntries(names.map((name) => [name, htpasswd]));
    const objects = await render(stackFile(inCluster({ identityProviders })));
    const providers = objects.find(({ kind }) => kind === "HostedCluster").spec.configuration.oauth.identityProviders;
    const secrets = Object.fromEntries(providers.map(({ name, htpasswd }) => [name, htpasswd.fileData.name]));
    assert.deepEqual(Object.keys(secrets).sort(), [...names].sort());
    assert.equal(secrets["local-users"], "web-idp-local-users-filedata");
    assert.equal(new Set(Object.values(secrets)).size, names.length);
    for (const secret of Object.values(secrets)) {
      assert.match(secret, /^[a-z0-9]+(-[a-z0-9]+)*$/);
      assert.ok(objects.some(({ kind, metadata }) => kind === "Secret" && metadata.name === secret));
    }
  });

  it("derive an object's name in a way that never changes, since it is in users' state", () => {
    assert.equal(labelFor("Local Users"), "local-users-85c1a199");
  });

  it("refuse a name that OpenShift refuses", () => {
    for (const name of ["a/b", "a:b", "100%", ".."]) {
      const file = stackFile(inCluster({ identityProviders: { [name]: htpasswd } }));
      assert.match(problemsIn(file).join(), /is not a name for an identity provider/);
    }
  });
});

describe("a proxy", () => {
  const httpProxy = "http://user:hidden-word@proxy.example.com:3128";

  it("is accepted as OpenShift accepts it", () => {
    for (const noProxy of ["*", ".example.com,example.org.,localhost,192.0.2.1,192.0.2.7/24,2001:db8::1,fd01::/48"])
      assertConcerns({ proxy: { httpProxy, httpsProxy: "https://proxy.example.com", noProxy } });
    assertConcerns({ proxy: { httpProxy: { secure: "v1:x" }, noProxy: ".example.com" } });
  });

  it("is refused with a noProxy entry that is not a domain, an address or a network", () => {
    for (const noProxy of [
      "*.example.com",
      "a,*",
      "10.*",
      "a, b",
      "a b",
      "a,",
      "a;b",
      "a:443",
      "http://a",
      "Example.com",
      "10.0.0.0/33",
    ])
      assertConcerns({ proxy: { httpProxy, noProxy } }, /^refused proxy.noProxy: /);
    assertConcerns({ proxy: { noProxy: ".example.com" } }, /^refused proxy.noProxy: is set without a proxy/);
  });

  it("is refused with an httpProxy over TLS, whose password is not shown", () => {
    const [concern] = concernsOf({ proxy: { httpProxy: httpProxy.replace("http", "https") } });
    assert.match(concern, /^refused proxy.httpProxy: /);
    assert.doesNotMatch(concern, /hidden-word/);
  });

  it("is judged as it is after overrides", () => {
    const overridden = (own, proxy) => ({
      proxy: { httpProxy, noProxy: own },
      overrides: { configuration: { proxy } },
    });
    assertConcerns(overridden("a", { noProxy: "*.a" }), /^refused overrides.configuration.proxy.noProxy: /);
    assertConcerns(overridden("*.a", { noProxy: ".a" }));
  });
});

describe("mirrors", () => {
  const mirrored = (source, ...mirrors) => ({ imageContentSources: [{ source, mirrors }] });

  it("are accepted as an ImageDigestMirrorSet accepts them", () => {
    assertConcerns(mirrored("*.example.com", "Mirror.example.com:8443", "mirror/a__b/c--d.e", "192.0.2.1:5000/ocp"));
  });

  it("are refused with a scheme, a tag, a digest, a last slash or a capital in the path", () => {
    for (const wrong of [
      "https://r.example/a",
      "r.example/a:4.20",
      "r.example/a@sha256:00",
      "r.example/a/",
      "r.example/A",
    ]) {
      assertConcerns(mirrored(wrong, "m.example"), /^refused imageContentSources.0.source: /);
      assertConcerns(mirrored("r.example", "m.example", wrong), /^refused imageContentSources.0.mirrors.1: /);
    }
    assertConcerns(mirrored("r.example", "*.example.com"), /is not a repository/);
    assertConcerns(mirrored("r.example", "m.example", "m.example"), /listed twice/);
    assertConcerns({ overrides: mirrored("r.example/a:b") }, /^refused overrides.imageContentSources.0.source: /);
  });
});

describe("FIPS mode", () => {
  it("gets a warning with only keys that its nodes refuse", () => {
    assertConcerns({ fips: true, sshKey: SSH_KEY }, /^warned sshKey: .*FIPS/);
    assertConcerns({ overrides: { fips: true }, sshKey: SSH_KEY }, /^warned sshKey: .*FIPS/);
  });

  it("gets none with one key that they accept, or a key that cannot be read", () => {
    for (const sshKey of [`${SSH_KEY}\nssh-rsa AAAAB3`, "ecdsa-sha2-nistp256 AAAAE2", { secure: "v1:x" }, false])
      assertConcerns({ fips: true, sshKey });
    assertConcerns({ sshKey: SSH_KEY });
  });
});
