import assert from "node:assert/strict";
import { renderedText } from "../../../components/operator/rendering";
import { operatorSchema } from "../../../components/operator/settings";

describe("the operator's command", () => {
  const settings = (command) => operatorSchema.parse({ command, image: "registry.example/operator:v1" });

  it("is split into words that no shell sees", async () => {
    assert.match(await renderedText(settings("echo '$(id); a  b'")), /^\$\(id\); a {2}b install render /);
  });

  it("is named when it is missing or fails", async () => {
    await assert.rejects(renderedText(settings("no-such-hypershift")), /`no-such-hypershift` was not found/);
    await assert.rejects(renderedText(settings(["sh", "-c", "echo broken >&2; exit 1"])), /failed: broken/);
  });
});
