import { apiPath, type Kind, type ObjectRef } from "../kubernetes/objects";

/** The objects that the program has declared so far, each with the key that declares it. */
export class Declarations {
  /**
   * Whether the program declares nothing after an `await`, so that the checks see every object that it will declare.
   */
  atOnce = false;
  private readonly byPath = new Map<string, { ref: ObjectRef; key: string }>();

  /** If the same object was declared before, returns the key of that declaration. */
  add(ref: ObjectRef, key: string): string | undefined {
    const earlier = this.byPath.get(apiPath(ref));
    if (!earlier) this.byPath.set(apiPath(ref), { ref, key });
    return earlier?.key;
  }

  has(ref: ObjectRef): boolean {
    return this.byPath.has(apiPath(ref));
  }

  of({ kind }: Kind): ObjectRef[] {
    return [...this.byPath.values()].map(({ ref }) => ref).filter((ref) => ref.kind === kind);
  }
}
