import type * as pulumi from "@pulumi/pulumi";
import { Dependencies, type Ready } from "./component";
import { apartFromParent } from "./deadlocks";

/**
 * A series of guards, which a `destroy` runs before it deletes the resources that they cover. Each guard covers what is
 * declared in one turn of the event loop, so resources declared after an `await` get another, numbered guard.
 */
export class Guards {
  private latest?: Dependencies;
  private count = 0;

  constructor(
    private readonly name: string,
    private readonly createStep: (name: string, dependsOn: Ready) => pulumi.Resource,
  ) {}

  cover(resources: Ready | pulumi.Resource): void {
    (this.latest?.declarations.isOpen ? this.latest : this.begin()).add(resources);
  }

  private begin(): Dependencies {
    const covered = (this.latest = new Dependencies());
    apartFromParent(this.createStep(++this.count === 1 ? this.name : `${this.name}-${this.count}`, covered.ready));
    return covered;
  }
}
