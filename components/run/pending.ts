/** Stands for a value that exists only once something is created or looked up. */
export const PENDING = "<pending>";

export function isPending(value: unknown): boolean {
  return JSON.stringify(value)?.includes(PENDING) ?? false;
}
