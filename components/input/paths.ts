import type { OutputInstance } from "@pulumi/pulumi";

/** Every dotted path into a type, such as `dns.baseDomain`. Paths stop at lists and at maps with user-chosen keys. */
export type Path<T> = T extends readonly unknown[]
  ? never
  : T extends object
    ? string extends keyof T
      ? never
      : { [Key in keyof T & string]: Key | `${Key}.${Path<NonNullable<T[Key]>>}` }[keyof T & string]
    : never;

/** The type of the value at a path. */
export type At<T, P extends string> = P extends `${infer First}.${infer Rest}`
  ? At<NonNullable<T[First & keyof T]>, Rest>
  : NonNullable<T[P & keyof T]>;

/** A value of which any part may be a promise or an output. */
export type Later<T> =
  | Promise<T | undefined>
  | OutputInstance<T>
  | OutputInstance<T | undefined>
  | (T extends object ? { readonly [Key in keyof T]: Later<T[Key]> } : T);
