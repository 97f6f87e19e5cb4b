import { assertConvertsLikeTheCli, goldenCases } from "../support/golden";

/** The node whose address the CLI took, where its command gave none. */
function answer({ clusters }) {
  for (const cluster of Object.values(clusters)) {
    if (cluster.apiServerAddress === "<address>") cluster.apiServerAddress = "192.0.2.10";
  }
}

/** The CLI leaves the agent namespace to the user, and today's no longer renders the Role that older operators need. */
const isOursAlone = ({ kind, metadata }) => kind === "Role" || (kind === "Namespace" && metadata.name !== "clusters");

describe("convert and render give the agent objects of the real CLI", () => {
  for (const name of goldenCases("agent")) it(name, () => assertConvertsLikeTheCli(name, answer, isOursAlone));
});
