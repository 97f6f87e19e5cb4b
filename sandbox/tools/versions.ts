export const VERSIONS = { pulumi: "3.125.0", kubernetes: "1.34", etcd: "3.6.5" };

/** The version of a plugin that the installed SDK asks for. */
export function pluginVersion(name: string): string {
  return (require(`@pulumi/${name}/package.json`) as { version: string }).version;
}
