// Runs before each npm script, so that they all work in a fresh clone. It prints only to stderr.
const { execFileSync } = require("node:child_process");
const { statSync } = require("node:fs");
const { join } = require("node:path");

const root = join(__dirname, "..");
const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  console.error("Installing the npm packages.");
  // The packages' install scripts only download Pulumi plugins, which Pulumi or the sandbox gets when needed.
  execFileSync("npm", ["install", "--no-save", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"], {
    cwd: root,
    stdio: ["ignore", 2, 2],
  });
}
