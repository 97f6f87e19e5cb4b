import type * as pulumi from "@pulumi/pulumi";
import { Dependencies, type Ready } from "./component";
import { apartFromParent } from "./deadlocks";

/**
 * Steps that a `destroy` runs before it deletes what they depend on. One covers what is declared in one turn of the
 * event loop, so a program that declares more after an `await` gets one more, with a number after its name.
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
