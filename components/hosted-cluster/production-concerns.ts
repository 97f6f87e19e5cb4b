import { clusterField, clusterList } from "../hypershift/hosted-cluster-api";
import { type Concern, warning } from "../input/concerns";
import { show } from "../input/invalid";
import { minorsBetween, parseRelease } from "../input/release";
import { audiencesOf } from "./oidc-settings";
import type { ClusterSettings } from "./settings";

/** A channel lists its own minor release and those that lead to it, so only an older channel lacks the release. */
function channelConcerns({ channel, release, overrides }: ClusterSettings): Concern[] {
  const [, kind, minor] = /^(stable|fast|candidate|eus)-(\d+\.\d+)$/.exec(channel ?? "") ?? [];
  const { version } = parseRelease(release);
  if (!minor || !version || overrides?.channel !== undefined || minorsBetween(minor, version) <= 0) return [];
  const own = version.split(".", 2).join(".");
  return [warning("channel", `does not hold ${version}, so the cluster is offered no upgrades. Set ${kind}-${own}.`)];
}

function oidcConcerns({ externalOIDC, capabilities, overrides }: ClusterSettings): Concern[] {
  if (!externalOIDC || clusterField(overrides, "configuration.authentication") !== undefined) return [];
  const concerns = (["console", "cli"] as const).flatMap((name) => {
    const id = externalOIDC[name]?.clientID;
    if (id === undefined || audiencesOf(externalOIDC).includes(id)) return [];
    const message = `lacks ${show(id)}, so the API refuses the ${name} client's tokens unless the issuer adds an audience. Add it.`;
    return warning("externalOIDC.audiences", message);
  });
  if (!externalOIDC.console && !capabilities?.disabled?.includes("Console")) {
    const message = "is not set, so nobody can sign in to the web console. Add it, or disable the capability Console.";
    concerns.push(warning("externalOIDC.console", message));
  }
  if (clusterList(overrides, "configuration.oauth.identityProviders").length > 0) {
    const message = "has no effect, since externalOIDC turns the OAuth server off. Keep one of the two.";
    concerns.push(warning("overrides.configuration.oauth.identityProviders", message));
  }
  return concerns;
}

export function productionConcerns(settings: ClusterSettings): Concern[] {
  return [...channelConcerns(settings), ...oidcConcerns(settings)];
}
