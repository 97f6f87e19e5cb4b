import { assertConvertsLikeTheCli, goldenCases } from "../support/golden";

describe("convert and render give the real CLI's objects for KubeVirt", () => {
  for (const name of goldenCases("kubevirt")) it(name, () => assertConvertsLikeTheCli(name));
});
