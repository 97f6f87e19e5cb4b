import assert from "node:assert/strict";
import { report } from "../../.github/scripts/report";

const many = (count, line) => Array.from({ length: count }, (_, index) => line(index));
const indented = (lines) => lines.map((line) => `    ${line}`);
const summary = (...lines) => ["Summary: 4 clusters: 1 deleted.", ...lines, "End of summary."];

function reportOf(log) {
  const { comment, summary } = report("heading", `${log.join("\n")}\n`);
  assert.ok(comment.length <= 65_536 && Buffer.byteLength(summary) <= 1024 * 1024);
  const linesOf = (text) => /^heading\n\n<pre>\n([^]*?)\n<\/pre>/.exec(text)[1].split("\n");
  return { comment, lines: linesOf(comment), inSummary: linesOf(summary) };
}

describe("the workflow's report", () => {
  const deletion = "warning: HostedCluster clusters/shop: is no longer declared, and WILL BE DELETED with its nodes.";
  const error = [
    "error: Nothing was changed. The checks found 2 problems:",
    "  - clusters.web.fips: cannot change from false to true.",
    "  - NodePool clusters/web-big: belongs to another stack",
  ];

  it("starts with the program's last summary, and has each deletion and error once", () => {
    const block = summary("  ! old: WILL BE DELETED", "  * billing: replaces 6 nodes", "  = 7 pools are untouched");
    const roll = "clusters.api.nodePools.general: replaces 3 nodes (flavor)";
    const resource = ["- kubernetes:core/v1:Secret: (delete)", "    [id=a]", "    [urn=urn:pulumi:a::b::c::old-key]"];
    const log = [
      ...summary("  ! earlier"),
      ...error,
      roll,
      deletion,
      ...resource,
      `info: ${block[0]}`,
      ...block.slice(1),
    ];
    assert.deepEqual(reportOf(indented([...log, ...error, "", "Resources:"])).lines, [
      ...block,
      deletion,
      ...error,
      "delete: kubernetes:core/v1:Secret old-key",
      roll,
    ]);
  });

  it("starts with the errors where there is no summary, or only the start of one", () => {
    assert.deepEqual(reportOf(["Previewing update (prod):", ...indented(error)]).lines, error);
    assert.deepEqual(reportOf(["Summary: 4 clusters", "  ! old: WILL BE DELETED", ...error]).lines, [
      "! old: WILL BE DELETED",
      ...error,
    ]);
  });

  it("shortens the log, the warnings and the changes of a large fleet, and counts what it leaves out", () => {
    const changes = many(2000, (index) => `  * cluster-${index}: 4.20.4 to 4.21.0, replaces 6 nodes`);
    const refusal = ["  ! shop: REFUSED: two lines", "  and the second"];
    const log = [
      ...many(300, (index) => `warning: ${index}`),
      ...summary(...changes, ...refusal, "  = 7 pools"),
      deletion,
      ...error,
    ];
    const { comment, lines, inSummary } = reportOf(indented(log));
    assert.deepEqual(lines.slice(-8), [...refusal, "  = 7 pools", "End of summary.", deletion, ...error]);
    assert.ok(lines.length > 1000 && !lines.some((line) => line.startsWith("warning: 0")));
    assert.ok(comment.includes(`\n${log.length - lines.length} more lines of changes and warnings did not fit`));
    assert.doesNotMatch(comment, /deletions and errors/);
    assert.equal(inSummary.length, log.length);
  });

  it("says how many deletions and errors only the job's summary has", () => {
    const deletions = many(
      1500,
      (index) => `  ! <${index}>: WILL BE DELETED with its nodes, its volumes and all its data`,
    );
    const { comment, lines, inSummary } = reportOf([...summary(...deletions, "  * a"), ...error]);
    const left = 1500 + error.length - (lines.length - 2);
    assert.ok(
      comment.includes(
        `**${left} more lines of deletions and errors did not fit. Read them all in the job's summary.**`,
      ),
    );
    assert.ok(!lines.includes("  * a"));
    assert.equal(inSummary.filter((line) => /WILL BE DELETED/.test(line)).length, 1500);
    assert.deepEqual(inSummary.slice(-3), error);
  });

  it("names the job's log where even the job's summary is too small", () => {
    const { comment } = reportOf(many(1500, (index) => `error: ${index} ${"é".repeat(500)}`));
    assert.match(comment, /of deletions and errors did not fit\. Read them all in the job's log/);
  });
});
