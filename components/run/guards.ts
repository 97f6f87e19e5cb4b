import type * as pulumi from "@pulumi/pulumi";
import { Dependencies, type Ready } from "./component";
import { afterDeclarations } from "./values";

/**
 * Steps that a `destroy` runs before it deletes what they depend on. One covers what is declared in one turn of the
 * event loop, so a program that declares more after an `await` gets one more, with a number after its name.
 */
export class Guards {
  private open?: Dependencies;
  private count = 0;

  constructor(
    private readonly name: string,
    private readonly createStep: (name: string, dependsOn: Ready) => void,
  ) {}

  cover(resources: Ready | pulumi.Resource): void {
    (this.open ?? this.begin()).add(resources);
  }

  private begin(): Dependencies {
    const covered = (this.open = new Dependencies());
    void afterDeclarations().then(() => (this.open = undefined));
    this.createStep(++this.count === 1 ? this.name : `${this.name}-${this.count}`, covered.ready);
    return covered;
  }
}
