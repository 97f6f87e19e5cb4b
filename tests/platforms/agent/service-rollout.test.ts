import assert from "node:assert/strict";
import { assessImageService } from "../../../platforms/agent/service-rollout";

const image = (openshiftVersion) => ({ openshiftVersion, url: `https://mirror.example/${openshiftVersion}.iso` });
const [OLD, NEW] = [image("4.20"), image("4.21")];

function imageService(images, status = {}) {
  const value = JSON.stringify(
    images.map(({ openshiftVersion, url }) => ({ openshift_version: openshiftVersion, url })),
  );
  return {
    metadata: { name: "assisted-image-service", namespace: "engine", generation: 2 },
    spec: { replicas: 1, template: { spec: { containers: [{ env: [{ name: "RHCOS_VERSIONS", value }] }] } } },
    status: { observedGeneration: 2, replicas: 1, updatedReplicas: 1, readyReplicas: 1, ...status },
  };
}

describe("the image service, after a change of the OS images", () => {
  it("is waited for at each stage of its restart", () => {
    const stages = [
      imageService([OLD]),
      imageService([OLD, NEW], { observedGeneration: 1 }),
      imageService([OLD, NEW], { updatedReplicas: undefined }),
      imageService([OLD, NEW], { readyReplicas: undefined }),
      imageService([OLD, NEW]),
    ];
    const states = stages.map((stage) => assessImageService(stage, [OLD, NEW], [OLD]).state);
    assert.deepEqual(states, ["waiting", "waiting", "waiting", "waiting", "done"]);
  });

  it("is waited for when it loses an image, or returns to its built-in ones", () => {
    assert.equal(assessImageService(imageService([OLD, NEW]), [NEW]).state, "waiting");
    assert.equal(assessImageService(imageService([OLD]), undefined, [OLD]).state, "waiting");
    assert.equal(assessImageService(imageService([OLD, NEW]), undefined, [OLD]).state, "done");
  });

  it("is judged by its rollout alone where its list cannot be read", () =>
    assert.equal(assessImageService({ ...imageService([]), spec: {} }, [NEW]).state, "done"));
});
