import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { useInputFolder } from "../../../components/input/files";
import {
  ignoredRegionValues,
  misreadByProvider,
  readCloud,
  unseenByProvider,
} from "../../../platforms/openstack/clouds";
import { credentialsData } from "../../../platforms/openstack/cluster-credentials";
import { riskyVariables, sameProject } from "../../../platforms/openstack/environment";
import { folderWith } from "../../support/files";

const CLOUDS = `
shared: &shared { auth_url: "http://127.0.0.1:1/v3" }
clouds:
  dev:
    auth: { <<: *shared, username: me, project_id: 12e3, token: ~ }
    verify: false
  prod:
    auth: { <<: *shared, application_credential_id: id, application_credential_secret: other }
  vendor: { profile: known, auth: { password: x } }
`;

describe("clouds.yaml", () => {
  const original = { ...process.env };
  let folder;
  beforeEach(() => {
    folder = folderWith({
      "clouds.yaml": CLOUDS,
      "secure.yaml": "clouds: { dev: { auth: { password: 0123 } } }",
      "clouds-public.yaml": "public-clouds: { known: { auth: { auth_url: 'https://vendor.example' } } }",
    });
    useInputFolder(folder);
    for (const name of Object.keys(process.env)) if (name.startsWith("OS_")) delete process.env[name];
  });
  afterEach(() => {
    for (const name of Object.keys(process.env)) if (!(name in original)) delete process.env[name];
    Object.assign(process.env, original);
  });

  it("gives the cluster one cloud, with secure.yaml merged in and numbers in `auth` kept as typed", () => {
    process.env.OS_CLOUD = "prod";
    const auth = { auth_url: "http://127.0.0.1:1/v3", username: "me", project_id: "12e3", password: "0123" };
    assert.deepEqual(parse(credentialsData(readCloud({ cloud: "dev" }))["clouds.yaml"]), {
      clouds: { openstack: { auth, verify: false } },
    });
  });

  it("is found at OS_CLIENT_CONFIG_FILE first, unless the stack names a file", () => {
    process.env.OS_CLIENT_CONFIG_FILE = join(folderWith({ other: "clouds: { other: {} }" }), "other");
    assert.throws(() => readCloud({ cloud: "prod" }), /has no cloud "prod"\. Name one of: other/);
    assert.equal(
      readCloud({ cloud: "prod", cloudsFile: join(folder, "clouds.yaml") }).auth.application_credential_id,
      "id",
    );
  });

  it("takes a vendor's profile", () => {
    assert.deepEqual(readCloud({ cloud: "vendor" }).entry, {
      auth: { auth_url: "https://vendor.example", password: "x" },
    });
  });

  it("is refused where the provider would not find the same credentials, unless the stack supplies them", () => {
    const entry = (auth) => JSON.stringify({ clouds: { own: { auth: { auth_url: "http://127.0.0.1:1", ...auth } } } });
    const own = folderWith({ "clouds.json": entry({ password: "a" }), secure: entry({ password: "b" }) });
    useInputFolder(own);
    const problem = (more) => unseenByProvider(readCloud({ cloud: "own", ...more }));
    assert.match(problem(), /neither \.json files .* Set `cloudsFile`/);
    assert.equal(problem({ cloudsFile: join(own, "clouds.json") }), undefined);

    process.env.OS_CLIENT_CONFIG_FILE = join(own, "clouds.json");
    assert.equal(problem(), undefined);
    process.env.OS_CLIENT_SECURE_FILE = join(own, "secure");
    assert.match(problem(), /OS_CLIENT_SECURE_FILE/);
  });

  it("is refused below a HOME that is not the account's own, where the provider does not look", () => {
    useInputFolder(folderWith({}));
    process.env.HOME = folderWith({});
    const usual = join(process.env.HOME, ".config", "openstack");
    mkdirSync(usual, { recursive: true });
    writeFileSync(join(usual, "clouds.yaml"), CLOUDS);
    assert.match(unseenByProvider(readCloud({ cloud: "prod" })), /HOME/);
    process.env.OS_CLIENT_CONFIG_FILE = join(usual, "clouds.yaml");
    assert.equal(unseenByProvider(readCloud({ cloud: "prod" })), undefined);
  });

  it("warns of a user or project that the provider would read in another way", () => {
    const misread = (auth, fromStack = false) =>
      misreadByProvider({ name: "own", auth: { username: "me", password: "a", ...auth }, fromStack });
    assert.equal(misread({ project_id: "1", project_name: "p", user_domain_name: "Default" }), undefined);
    assert.equal(misread({ user_id: "1", username: undefined, project_id: "1" }), undefined);
    assert.match(misread({ user_id: "1" }), /remove `user_id`/);
    assert.match(misread({ domain_id: "1", user_domain_name: "Default" }, true), /not both/);
    assert.match(misread({ tenant_name: "p" }), /`project_` for `tenant_`/);
    assert.equal(misread({ tenant_name: "p" }, true), undefined);
    assert.match(misread({ default_domain: "1" }, true), /in place of `default_domain`/);
    assert.equal(misread({ default_domain: "1" }), undefined);
  });

  it("warns of the values of the region in use, and of no other's", () => {
    const regions = ["east", { name: "west", values: { auth: { auth_url: "https://west.example" } } }];
    const inRegion = (region_name) => ignoredRegionValues({ name: "own", entry: { regions, region_name } });
    assert.match(inRegion("west"), /has `values` for its region/);
    assert.equal(inRegion(undefined), undefined);
  });

  it("knows which variables would fill its blanks", () => {
    const risky = (cloud, variable) => riskyVariables(readCloud({ cloud })).includes(variable);
    assert.deepEqual(
      [risky("dev", "OS_PASSWORD"), risky("dev", "OS_TOKEN"), risky("dev", "OS_CLOUD")],
      [false, true, false],
    );
    assert.deepEqual([risky("prod", "OS_PASSWORD"), risky("prod", "OS_PROJECT_ID")], [true, false]);
  });

  it("stops a destroy that would sign in as someone else, and does not show the variable's value", async () => {
    process.env.OS_PASSWORD = "hidden-word";
    await assert.rejects(
      sameProject.remove({ cloud: "prod" }),
      ({ message }) => /unset OS_PASSWORD/.test(message) && !/hidden-word/.test(message),
    );
  });
});
