import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { writeBastionPrograms } from "../agent/bastion";
import { bastionRoot } from "../agent/machines";
import { Layout } from "../layout";

// A stand-in for `ssh` to a bastion. It runs the real scripts here, with every path moved into the sandbox's folder.

const root = bastionRoot(new Layout(dirname(process.env.PULUMI_HOME ?? "")));
if (!root.includes(".sandbox")) throw new Error("sandbox-ssh works only with the sandbox's variables.");

const programs = writeBastionPrograms(root, {
  dhcpd: "",
  sudo: 'shift; exec "$@"',
  // macOS has no flock.
  flock: `perl -e 'open(my $file, "<&=", $ARGV[0]) or die; flock($file, 2) or die' "$1"`,
});

const input = readFileSync(0, "utf8").replace(
  /^(\w+(?:File|Directory)) (.*)$/gm,
  (_, name: string, encoded: string) => {
    const path = join(root, join("/", Buffer.from(encoded, "base64").toString()));
    return `${name} ${Buffer.from(path).toString("base64")}`;
  },
);
const env = { ...process.env, PATH: [programs, process.env.PATH].join(delimiter) };
const { status } = spawnSync("sh", ["-c", process.argv.at(-1) ?? ""], { input, env, stdio: ["pipe", 1, 2] });
process.exitCode = status ?? 1;
