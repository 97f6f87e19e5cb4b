import { randomBytes } from "node:crypto";
import { type PlatformName, platformNamed } from "../../platforms";
import { ownFile } from "./own-package";
import { STACK_LIST } from "./workflows";

// The texts of a new repository. What this repository has too is read from the package, so that there is one source.

export const MANUAL = "node_modules/pulumi-hypershift/docs";

export const PROGRAM_IMPORT = "pulumi-hypershift/program";

export const IGNORED = [
  "node_modules/",
  "pull-secret*.json",
  "kubeconfig",
  "*.kubeconfig",
  "*clouds.yaml",
  "secure.yaml",
  "azure*.json",
  "*password*.txt",
  "*secret*.txt",
  "*.key",
  "id_ed25519",
  "id_ecdsa",
  "id_rsa",
  ".env",
  ".pulumi/",
  // Many templates for this file ignore all tarballs.
  "!pulumi-hypershift-*.tgz",
];

const COPIED = [
  "Pulumi.yaml",
  ...["preview", "deploy", "drift", "stacks", "pulumi"].map((name) => `.github/workflows/${name}.yml`),
  ...["stacks.jq", "report.ts", "read-log.ts"].map((name) => `.github/scripts/${name}`),
];

/** The files that all stacks of a repository share, by path. */
export function sharedFiles(stackList: string): Record<string, string> {
  return {
    ".gitignore": `# Installed packages, credentials and local state stay out of git. The tarball of pulumi-hypershift goes in.\n${IGNORED.join("\n")}\n`,
    "index.ts": `import { program } from "${PROGRAM_IMPORT}";\n\nexport = program;\n`,
    ...Object.fromEntries(COPIED.map((path) => [path, ownFile(path)])),
    [STACK_LIST]: stackList,
    "preview-role.yaml": ownFile("examples/preview-role.yaml").replaceAll("examples/preview-role", "preview-role"),
  };
}

/** The blank line keeps the first comments at the top when Pulumi rewrites the file. */
export function stackFile(platform: PlatformName, stack: string): string {
  return `\
# yaml-language-server: $schema=node_modules/pulumi-hypershift/stack.schema.json
# One environment. Put your own values on the lines that say CHANGE, if there are any.
# ${MANUAL}/${platform}.md is this platform's guide, and config.md beside it has every key.

config:
  hypershift:platform: ${platform}
  # Marks all that this stack makes, so that no other stack takes it for its own. Never change it or copy it.
  hypershift:owner: hypershift.${stack}.${randomBytes(4).toString("hex")}
${platformNamed(platform).starter().keys}`;
}
