/** Serves a JavaScript object to ordeal's `stdio` driver. Loading this module diverts stdout to stderr. */

export interface Hooks<T> {
  /** Replaces the public attributes as the object's state. */
  state?: (object: T) => unknown;
  /** Starts or clears a fault. */
  fault?: (object: T, name: string, value: any) => unknown;
  /** Stands in for a value that JSON cannot hold. */
  encode?: (value: unknown) => unknown;
}

/**
 * Answers requests until stdin closes.
 * @param target The object, or a class or function that makes it, which `ordeal.reset` needs.
 */
export function serve<T extends object>(
  target: (new (...args: any[]) => T) | ((...args: any[]) => T | Promise<T>) | T,
  hooks?: Hooks<T>,
): Promise<void>;

/** Reports an event, which ordeal compares under `.effects.events`. An EventEmitter's are reported without it. */
export function emit(name: string, ...args: unknown[]): void;
