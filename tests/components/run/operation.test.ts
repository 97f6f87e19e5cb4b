import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { quote } from "shell-quote";
import { flagValue } from "../../../components/run/engine-arguments";
import { parseOperation } from "../../../components/run/operation";
import { CHECKOUT } from "../../../sandbox/layout";
import { folderWith } from "../../support/files";

const parse = (line, env = {}) => parseOperation(line.split(" "), env);

describe("telling a destroy or a refresh from the command line", () => {
  for (const [line, name] of [
    ["destroy --run-program -m up", "destroy"],
    ["down", "destroy"],
    ["--non-interactive -C folder dn", "destroy"],
    ["refresh --stack destroy", "refresh"],
    ["up --refresh --run-program -m destroy", undefined],
    ["-C destroy up", undefined],
    ["--stack refresh preview", undefined],
    ["-C my destroy up", undefined],
    ["--cwd=/tear down up", undefined],
    ["-C/tear down up", undefined],
    ["--color=never some-new-verb destroy", undefined],
    ["some-new-verb destroy", undefined],
    ["", undefined],
  ])
    it(`takes "pulumi ${line}" for ${name ?? "neither"}`, () => assert.equal(parse(line)?.name, name));

  it("sees each way to leave a part out", () => {
    for (const flags of ["--target=a", "-t a", "-yt a", "-Qt a", "--exclude a", "-x a", "--exclude-protected"])
      assert.equal(parse(`destroy ${flags}`).isPartial, true, flags);
    assert.equal(parse("destroy", { PULUMI_OPTION_TARGET: "a" }).isPartial, true);
    assert.equal(parse("destroy -y -f --non-interactive --stack test").isPartial, false);
  });

  it("lets the flag --continue-on-error win over its variable", () => {
    const env = { PULUMI_CONTINUE_ON_ERROR: "1" };
    const found = [
      parse("destroy"),
      parse("destroy --continue-on-error"),
      parse("destroy", env),
      parse("destroy --continue-on-error=false", env),
    ];
    assert.deepEqual(
      found.map(({ continuesOnError }) => continuesOnError),
      [false, true, true, false],
    );
  });
});

describe("the value of one of the engine's flags", () => {
  const valueIn = (line, env = {}) => flagValue("config-file", line.split(" "), env);

  it("is the last one given, in either form, and else that of its variable", () => {
    const env = { PULUMI_OPTION_CONFIG_FILE: "c.yaml" };
    assert.equal(valueIn("up --config-file a.yaml -y", env), "a.yaml");
    assert.equal(valueIn("up --config-file a.yaml --config-file=b=1.yaml"), "b=1.yaml");
    assert.equal(valueIn("up --config-files a.yaml", env), "c.yaml");
    assert.equal(valueIn("up"), undefined);
  });
});

describe("finding the engine's arguments", () => {
  /** Runs Node.js below two scripts with the names that the engine and its language host have. */
  const seenBy = (stack, host = "pulumi-language-nodejs") => {
    const module = JSON.stringify(join(CHECKOUT, "components", "run", "engine-arguments"));
    const folder = folderWith({
      "program.js": `console.log(JSON.stringify(require(${module}).engineArguments("project", "${stack}")))`,
      [host]: `${quote([process.execPath, "--require", require.resolve("tsx/cjs")])} program.js --project project --stack dev; exit`,
      // The shell takes its first argument for the script, which thus stands where the verb does.
      destroy: `sh ./${host}; exit`,
    });
    return JSON.parse(execFileSync("sh", ["destroy", "-m", "two words"], { cwd: folder, encoding: "utf8" }));
  };

  it("reads those of the language host's parent", () => {
    assert.deepEqual(seenBy("dev").slice(0, 2), ["destroy", "-m"]);
  });

  it("gives none for a stack that another stack's program runs", () => assert.deepEqual(seenBy("inner"), []));

  it("gives none without a language host", () => assert.deepEqual(seenBy("dev", "other"), []));
});
