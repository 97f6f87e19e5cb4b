// What another platform needs to name an OpenStack cloud in its settings. It does not load Pulumi.

export { type Cloud, readCloud } from "../clouds";
export { validateCredentials, credentialsShape } from "../settings";
