import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { unmetNeed } from "../../components/operator/checks";
import { releasesOfRendered } from "../../components/operator/operator";
import { parseRendering, renderArguments } from "../../components/operator/rendering";
import { reference } from "../support/reference";

const install = (...path) => readFileSync(reference("hypershift/install", ...path));

describe("the real CLI's render", () => {
  it("has every flag that we pass", () => {
    const help = install("help-install-render.txt").toString();
    const flags = renderArguments({ image: "i", platforms: ["Azure"], techPreview: true })
      .slice(2)
      .map((flag) => flag.split("=")[0]);
    assert.deepEqual([flags.length > 4, flags.filter((flag) => !help.includes(` ${flag} `))], [true, []]);
  });

  it("splits into CRDs and objects, with the image replaced in every container", () => {
    const { crds, objects, deployment } = parseRendering(
      gunzipSync(install("e-tech-preview", "whole-render.yaml.gz")).toString(),
      "pinned:v1",
    );
    assert.deepEqual([crds.length, objects.length], [95, 19]);
    assert.doesNotMatch(JSON.stringify(objects), /:latest|"status"/);
    assert.deepEqual(releasesOfRendered(deployment.metadata), { newest: "5.1" });
    assert.equal(unmetNeed(deployment, { platform: "OpenStack", techPreview: true }), undefined);
  });

  it("shows when it cannot run OpenStack clusters", () => {
    const { deployment } = parseRendering(install("b-azure-pull-secret", "resources.yaml").toString());
    assert.match(unmetNeed(deployment, { techPreview: true }), /--tech-preview-no-upgrade/);
    assert.match(unmetNeed(deployment, { platform: "OpenStack" }), /CRDs of Azure only/);
  });
});
