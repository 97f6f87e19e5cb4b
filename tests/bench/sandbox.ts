import { Site } from "../e2e/support/site";

export async function inSandbox(measure) {
  const site = new Site("bench");
  await site.start({ upstreamCrds: false });
  try {
    return await measure(site);
  } finally {
    await site.stop();
  }
}

/** The requests of the program and its steps during an action, other than for Secrets. Pulumi's plugin names itself. */
export async function ownRequests(site, action) {
  const before = site.requests().length;
  await action();
  const isOwn = ({ userAgent, objectRef }) => !userAgent && objectRef?.resource !== "secrets";
  return site.requests().slice(before).filter(isOwn).length;
}
