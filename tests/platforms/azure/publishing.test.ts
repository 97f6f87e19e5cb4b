import assert from "node:assert/strict";
import { servicesOf } from "../../../platforms/azure/publishing";

const DOMAIN = "hcp.example.com";
const services = (settings, domain, existing) =>
  servicesOf(
    "web",
    { topology: "Public", oauthPublishing: "Route", ...settings },
    domain,
    existing && { spec: { services: existing } },
  );
const shown = (list) =>
  list.map(({ servicePublishingStrategy: { type, route, loadBalancer } }) =>
    [type, (route ?? loadBalancer)?.hostname].filter(Boolean).join(" "),
  );

describe("how an Azure cluster is published", () => {
  it("uses a route for a private API, even with no name", () => {
    assert.deepEqual(shown(services({ topology: "Private" })), ["Route", "Route", "Route", "Route"]);
    assert.equal(shown(services({ topology: "PublicAndPrivate" }))[0], "LoadBalancer");
  });

  it("names only the API and OAuth of a private cluster", () => {
    const list = services({ topology: "PublicAndPrivate", oauthPublishing: "LoadBalancer" }, DOMAIN);
    assert.deepEqual(shown(list), [`Route api-web.${DOMAIN}`, "Route", "Route", `LoadBalancer oauth-web.${DOMAIN}`]);
    assert.ok(list[3].servicePublishingStrategy.loadBalancer);
  });

  it("stays as it is when External DNS comes later, unless the cluster asks for it", () => {
    const existing = services({});
    assert.deepEqual(services({}, DOMAIN, existing), existing);
    assert.notDeepEqual(services({ externalDnsDomain: DOMAIN }, DOMAIN, existing), existing);
  });

  it("lets a new cluster do without the stack's domain", () => {
    assert.deepEqual(services({ externalDnsDomain: "none" }, DOMAIN), services({}));
  });
});
