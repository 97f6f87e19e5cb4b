import { join, resolve } from "node:path";

export const CHECKOUT = resolve(__dirname, "..");

/** Inside the checkout, so that projects copied there find its packages. */
export const SANDBOXES = join(CHECKOUT, ".sandbox");

/** The files of one sandbox. */
export class Layout {
  constructor(readonly root: string) {}

  path(...parts: string[]): string {
    return join(this.root, ...parts);
  }

  get bin(): string {
    return this.path("bin");
  }

  get kubeconfig(): string {
    return this.path("kubeconfig");
  }

  get cloudsFile(): string {
    return this.path("clouds.yaml");
  }

  get auditLog(): string {
    return this.path("logs", "audit.log");
  }

  /** Has a line `<namespace>/<name>` for each hosted cluster whose API anybody has connected to. */
  get guestContacts(): string {
    return this.path("logs", "guest-contacts.log");
  }

  /** A test links upstream's CRDs here, and the operators in a guest then bring those. */
  get guestCrds(): string {
    return this.path("guest-crds");
  }

  get supervisorLog(): string {
    return this.path("logs", "supervisor.log");
  }

  /** The copies of the examples, which the user may edit. */
  get projects(): string {
    return this.path("projects");
  }

  /** Names the stack that `npm start` brought up here. */
  get stackFile(): string {
    return this.path("stack");
  }

  /** Says why the sandbox stopped by itself. */
  get failureFile(): string {
    return this.path("failure");
  }

  /** Holds the process id of the supervisor, from the moment at which everything answers. */
  get readyFile(): string {
    return this.path("ready");
  }
}

/** Runs TypeScript, and keeps what it has compiled for the next process. */
export const LOADER = join(__dirname, "loader.js");

/** How to run one of the sandbox's TypeScript files. */
export function nodeCommand(file: string): [string, ...string[]] {
  return [process.execPath, "--require", LOADER, join(__dirname, file)];
}
