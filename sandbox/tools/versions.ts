/** The oldest and the newest of Pulumi's engines that the tests run. `go/engine/go.mod` pins the newest too. */
export const ENGINES = { oldest: "3.125.0", newest: "3.280.0" };

export type Engine = keyof typeof ENGINES;

/** What the tests run beside the newest engine, as a user who starts today would have it. */
export const TODAY = { node: "24.16.0", sdk: "3.280.0", pnpm: "12.31.0" };

/** Kubernetes 1.34 is that of OpenShift 4.21. The patch level and etcd's version are for downloads, as conda-forge has its own. */
export const VERSIONS = { pulumi: ENGINES.oldest, kubernetes: "1.34", kubernetesPatch: 4, etcd: "3.6.18" };

/** The version of a plugin that the installed SDK asks for. */
export function pluginVersion(name: string): string {
  return (require(`@pulumi/${name}/package.json`) as { version: string }).version;
}
