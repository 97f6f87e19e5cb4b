// What every command resource runs. Stacks store the command line, so this entry point never moves.
const { existsSync } = require("node:fs");

if (existsSync(`${__dirname}/stacks/step-main.ts`)) {
  require("tsx/cjs");
  require("./stacks/step-main.ts");
} else {
  require("./dist/stacks/step-main.js");
}
