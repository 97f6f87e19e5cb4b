import { failure } from "./failure";
import { afterDeclarations } from "./values";

/** The period in which a component can still be told what uses it. It ends at the program's next `await`. */
export class DeclarationWindow {
  private isOver = false;
  /** Resolves when the window closes. */
  readonly closed: Promise<void> = afterDeclarations().then(() => {
    this.isOver = true;
  });

  /** `component` names the component in messages, such as `the cluster web`. */
  constructor(private readonly component: string) {}

  get isOpen(): boolean {
    return !this.isOver;
  }

  /** Throws if `what` is declared after the window has closed. `reason` tells the user why that is too late. */
  refuseLate(what: string, reason: string): void {
    if (this.isOpen) return;
    throw failure(
      `${what} is declared too late for ${this.component}: ${reason}. ` +
        "Declare the two together, with no `await` between them and outside `apply`. Await what they need before the first.",
    );
  }
}

/** A set that a component reads when its declaration window closes. Adding a new value after that throws. */
export class DeclaredSet<T> extends Set<T> {
  constructor(
    private readonly declarations: DeclarationWindow,
    private readonly describe: (value: T) => string,
    private readonly reason: string,
  ) {
    super();
  }

  override add(value: T): this {
    if (!this.has(value)) this.declarations.refuseLate(this.describe(value), this.reason);
    return super.add(value);
  }
}
