import * as pulumi from "@pulumi/pulumi";
import { RandomBytes } from "@pulumi/random/randomBytes";
import { step } from "../../../components/run/step";
import type { LibvirtHost } from "../libvirt-host";
import { developersOf, type UserSettings } from "./settings";
import { LAB_STEPS } from "./step-list";

export interface Passwords {
  readonly adminPassword: pulumi.Output<string>;
  readonly userPassword: pulumi.Output<string>;
}

/** Adds the users to a lab, after the step `installed`. */
export function declareUsers(
  name: string,
  host: LibvirtHost,
  users: UserSettings,
  { parent, installed }: { parent: pulumi.Resource; installed: pulumi.Resource },
): Passwords {
  const random = (role: string, length: number): pulumi.Output<string> =>
    new RandomBytes(`${name}-${role}`, { length }, { parent }).base64;
  const password = (role: string, given: pulumi.Input<string> | undefined): pulumi.Output<string> =>
    pulumi.secret(given ?? random(role, 18).apply((bytes) => Buffer.from(bytes, "base64").toString("base64url")));
  const adminPassword = password("admin-password", users.adminPassword);
  const userPassword = password("user-password", users.password);
  const { admin, viewer, developersGroup, reviewersGroup } = users;
  const accounts = pulumi.output({
    ...{ admin, viewer, developersGroup, reviewersGroup, adminPassword },
    developers: developersOf(users),
    password: userPassword,
    salt: random("salt", 32),
  });
  step(
    `${name}-users`,
    { step: LAB_STEPS["libvirt-lab-users"], actions: ["apply", "remove"], args: { host: host.access, accounts } },
    // `deletedWith` skips removing the users along with the lab, so a lab that is down can still be destroyed.
    { parent, dependsOn: installed, deletedWith: installed },
  );
  return { adminPassword, userPassword };
}
