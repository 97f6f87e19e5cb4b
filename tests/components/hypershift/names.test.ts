import assert from "node:assert/strict";
import { consoleDomain } from "../../../components/hypershift/names";

describe("the console's domain", () => {
  it("is the ingress domain, else the domain of applications, else the cluster's own", () => {
    const domainWith = (ingress) =>
      consoleDomain("web", { baseDomain: "example.com", overrides: { configuration: { ingress } } });
    assert.deepEqual(
      [{ domain: "a.example", appsDomain: "b.example" }, { appsDomain: "b.example" }, {}].map(domainWith),
      ["a.example", "b.example", "apps.web.example.com"],
    );
  });
});
