import { failure } from "./failure";
import { afterDeclarations } from "./values";

/** The time in which a component still learns of what uses it. It ends at the program's next `await`. */
export class DeclarationWindow {
  private isOver = false;
  /** Resolves when that time is over. */
  readonly closed: Promise<void> = afterDeclarations().then(() => {
    this.isOver = true;
  });

  /** `component` is what messages call it, such as `the cluster web`. */
  constructor(private readonly component: string) {}

  get isOpen(): boolean {
    return !this.isOver;
  }

  /** Throws once it is too late for `what`. `reason` says what the component has done without it by then. */
  refuseLate(what: string, reason: string): void {
    if (this.isOpen) return;
    throw failure(
      `${what} is declared too late for ${this.component}: ${reason}. ` +
        "Declare the two together, with no `await` between them and outside `apply`. Await what they need before the first.",
    );
  }
}

/** A set that a component reads when its declarations close. Only what it already holds may be added after that. */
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
