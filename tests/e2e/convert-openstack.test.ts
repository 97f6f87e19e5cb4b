import { assertConvertsLikeTheCli, goldenCases } from "../support/golden";
import { describeWithReference } from "../support/reference";

describeWithReference("convert and render give the objects of the real CLI", () => {
  for (const name of goldenCases("openstack")) it(name, () => assertConvertsLikeTheCli(name));
});
