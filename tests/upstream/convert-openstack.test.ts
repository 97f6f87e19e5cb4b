import { assertConvertsLikeTheCli, goldenCases } from "../support/golden";

describe("convert and render give the objects of the real CLI", () => {
  for (const name of goldenCases("openstack")) it(name, () => assertConvertsLikeTheCli(name));
});
