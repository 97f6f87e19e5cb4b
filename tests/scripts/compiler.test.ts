import assert from "node:assert/strict";
import { join } from "node:path";
import { Linter } from "eslint";
import ts from "typescript";
import { parser } from "typescript-eslint";
import { CHECKOUT } from "../../sandbox/layout";
import { folderWith } from "../support/files";

describe("the linter's rule on imports", () => {
  async function problemsOf(file, code) {
    const { oneWayImports } = await import("../../scripts/lint-imports.mjs");
    const plugins = { local: { rules: { imports: oneWayImports } } };
    const config = { files: ["**/*.ts"], languageOptions: { parser }, plugins, rules: { "local/imports": "error" } };
    return new Linter({ cwd: CHECKOUT }).verify(code, config, join(CHECKOUT, file)).map(({ message }) => message);
  }

  const cases = [
    ["components/run/new.ts", 'require("../../platforms/azure/ids");', /components may not import platforms/],
    [
      "components/run/new.ts",
      'import type { Operator } from "../operator/operator";',
      /closes a cycle: components\/run/,
    ],
    ["platforms/libvirt/new.ts", 'import { AGENT } from "../agent/kinds";', /public\/ folder/],
    ["platforms/agent/new.ts", 'import { libvirt } from "../libvirt";', /public\/ folder/],
    ["stacks/new.ts", 'import { azure } from "../platforms/azure";', /through platforms\/index\.ts/],
  ];
  for (const [file, code, problem] of cases)
    it(`refuses in ${file}: ${code}`, async () => assert.match((await problemsOf(file, code)).join(), problem));

  it("lets a platform use another's public entry", async () => {
    assert.deepEqual(await problemsOf("platforms/libvirt/new.ts", 'import "../agent/public/objects";'), []);
  });
});

describe("the compiler", function () {
  this.timeout(120_000);

  it("refuses a key with no change rule, a path that the spec lacks, and a value of another type", () => {
    const table = (entries) => `new KeyTable<{ size: number; zone?: string }>({ ${entries} });`;
    const lines = [
      `import { KeyTable, Rows } from ${JSON.stringify(join(CHECKOUT, "components/changes/key-table"))};`,
      "const row = new Rows<{ disk?: { size?: number }; zone?: string }>();",
      table('size: row.same("disk.size", "refused"), zone: row.same("zone", "rolls")'),
      table('size: row.same("disk.size", "refused")'),
      table('size: row.same("disk.sise", "refused"), zone: row.same("zone", "rolls")'),
      table('size: row.same("zone", "refused"), zone: row.same("zone", "rolls")'),
    ];
    const file = join(folderWith({ "table.ts": lines.join("\n") }), "table.ts");
    const options = {
      strict: true,
      noEmit: true,
      module: ts.ModuleKind.Node16,
      target: ts.ScriptTarget.ES2022,
      types: [],
    };
    const program = ts.createProgram([file], options);
    const source = program.getSourceFile(file);
    const wrong = program
      .getSemanticDiagnostics(source)
      .map(({ start }) => source.getLineAndCharacterOfPosition(start).line);
    assert.deepEqual([...new Set(wrong)], [3, 4, 5]);
  });
});
