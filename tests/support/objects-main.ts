import { readStackFile } from "../../stacks/config/stack-file";

// Prints the Kubernetes objects of stack files as JSON, by the real SDK under its mocks or by the recorder. The stacks
// share one process, which is far cheaper than one for each.

const marked = (secret) => ({ secret });

const WAYS = {
  async sdk(stack) {
    const { declareOffline, mapSecrets } = require("../../stacks/offline");
    const declared = await declareOffline(stack);
    return declared
      .filter(({ type }) => type.startsWith("kubernetes:"))
      .map(({ inputs }) => mapSecrets(inputs, marked));
  },
  async recorder(stack) {
    const { recordObjects, withSecrets } = require("../../stacks/recorder");
    return (await recordObjects(stack)).map((inputs) => withSecrets(inputs, marked));
  },
};

async function main([way, ...files]) {
  const objects = {};
  for (const file of files) {
    objects[file] = await WAYS[way](readStackFile(file));
    // The next stack waits for `beforeExit` too, which comes again only if there was more work.
    await new Promise((resolve) => setImmediate(resolve));
  }
  console.log(`\n${JSON.stringify(objects)}`);
}

void main(process.argv.slice(2));
