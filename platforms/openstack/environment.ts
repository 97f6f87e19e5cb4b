import type { Step } from "../../components/run/step-definition";
import { OpenStackApi } from "./api";
import { type Cloud, readCloud } from "./clouds";

// The provider's plugin inherits the shell's environment and fills every blank of a cloud's entry from it.
// No setting turns that off, so a run in which a variable would change who signs in is refused.

const FIELD_OF_VARIABLE: Record<string, string> = {
  OS_TOKEN: "token",
  OS_AUTH_TOKEN: "token",
  OS_USERNAME: "username",
  OS_USER_ID: "user_id",
  OS_PASSWORD: "password",
  OS_PROJECT_ID: "project_id",
  OS_TENANT_ID: "project_id",
  OS_APPLICATION_CREDENTIAL_ID: "application_credential_id",
  OS_APPLICATION_CREDENTIAL_NAME: "application_credential_name",
  OS_APPLICATION_CREDENTIAL_SECRET: "application_credential_secret",
};

/** The variables that would change this cloud's user or project, were they set. */
export function riskyVariables({ auth, fromStack }: Cloud): string[] {
  const moot = auth.application_credential_id ? ["project_id", "application_credential_name"] : [];
  const blanks = Object.entries(FIELD_OF_VARIABLE).filter(([, field]) => !auth[field] && !moot.includes(field));
  // Only a provider that is given a cloud's name ignores OS_CLOUD. A stack with its own credentials gives no name,
  // because the provider cannot be told which clouds.yaml to read.
  return [...(fromStack ? ["OS_CLOUD"] : []), ...blanks.map(([variable]) => variable)];
}

export function environmentProblem(cloudName: string, risky: string[]): string | undefined {
  const set = risky.filter((variable) => process.env[variable]);
  if (set.length === 0) return undefined;
  return `the OpenStack provider would mix ${set.join(", ")} into the cloud "${cloudName}", and sign in as someone else. Run \`unset ${set.join(" ")}\`.`;
}

export function projectProblem(cloudName: string, reached: string, project: string): string | undefined {
  if (reached === project) return undefined;
  return `the cloud "${cloudName}" leads to the project ${reached}, and this stack is in ${project}. Use credentials for that one.`;
}

/** The cloud's guard. In another project, a destroy would find every resource "already gone", and leave it billed. */
export const sameProject: Step<{ cloud: string; risky?: string[]; caCert?: string; project: string }> = {
  async remove({ cloud: name, risky, caCert, project }) {
    // `risky` is set only if the stack supplies the credentials. The provider then has them from the state.
    const cloud = risky ? undefined : readCloud({ cloud: name, caCert });
    const problem =
      environmentProblem(name, cloud ? riskyVariables(cloud) : (risky ?? [])) ??
      (cloud && projectProblem(name, (await OpenStackApi.signIn(cloud)).project, project));
    if (problem) throw new Error(`Refusing to delete: ${problem}`);
  },
};
