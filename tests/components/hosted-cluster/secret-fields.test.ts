import assert from "node:assert/strict";
import { warnOfUndeclaredSecrets } from "../../../components/hosted-cluster/secret-fields";

describe("a live proxy's password", () => {
  it("is warned of, and not quoted, only where the stack does not declare its URL", () => {
    const warnings = (declared, live) => {
      const found = [];
      const spec = (proxy) => ({ configuration: { proxy } });
      warnOfUndeclaredSecrets(spec(declared), { spec: spec(live) }, "web", {
        warn: (...words) => found.push(words.join(": ")),
      });
      return found.join("\n");
    };
    const live = { httpProxy: "http://proxy", httpsProxy: "http://user:MARK@proxy" };
    assert.match(warnings({}, live), /^web\.proxy\.httpsProxy: .*plain text[^\n]*$/);
    assert.doesNotMatch(warnings({}, live), /MARK/);
    assert.equal(warnings(live, live) + warnings({}, undefined), "");
  });
});
