/** The oldest and the newest of Pulumi's engines that the tests run. `go/engine/go.mod` pins the newest too. */
export const ENGINES = { oldest: "3.125.0", newest: "3.280.0" };

export type Engine = keyof typeof ENGINES;

export const VERSIONS = { pulumi: ENGINES.oldest, kubernetes: "1.34", etcd: "3.6.5" };

/** The version of a plugin that the installed SDK asks for. */
export function pluginVersion(name: string): string {
  return (require(`@pulumi/${name}/package.json`) as { version: string }).version;
}
