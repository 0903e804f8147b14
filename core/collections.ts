export const range = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

export const sumOf = <T>(items: readonly T[], measure: (item: T) => number): number =>
  items.reduce((total, item) => total + measure(item), 0);

/** Splits `items` into those that pass `test` and those that do not. */
/** Like an array's `flatMap`, but it takes each item only when its results are asked for. */
export function* flatMap<T, R>(items: Iterable<T>, each: (item: T) => Iterable<R>): Generator<R> {
  for (const item of items) yield* each(item);
}

export function partition<T>(items: readonly T[], test: (item: T) => boolean): [T[], T[]] {
  const passed: T[] = [];
  const failed: T[] = [];
  for (const item of items) (test(item) ? passed : failed).push(item);
  return [passed, failed];
}

/** The first of the items that share each key. */
export function uniqueBy<T>(items: readonly T[], keyOf: (item: T) => unknown): T[] {
  const seen = new Set<unknown>();
  return items.filter((item) => seen.size < seen.add(keyOf(item)).size);
}

/** Like `map`, but gives `items` itself when no element changes. */
export function mapShared<T>(items: readonly T[], change: (item: T, index: number) => T): readonly T[] {
  let changed: T[] | undefined;
  for (let i = 0; i < items.length; i++) {
    const item = change(items[i], i);
    if (item === items[i]) continue;
    changed ??= items.slice();
    changed[i] = item;
  }
  return changed ?? items;
}

interface Store<K, V> {
  get(key: K): V | undefined;
  set(key: K, value: V): unknown;
}

export function getOrCreate<K, V>(store: Store<K, V>, key: K, create: () => V): V {
  let value = store.get(key);
  if (value === undefined) {
    value = create();
    store.set(key, value);
  }
  return value;
}

/** A function that computes its value on the first call only. */
export function lazy<T>(create: () => T): () => T {
  let created: { value: T } | undefined;
  return () => {
    created ??= { value: create() };
    return created.value;
  };
}

export const clamp = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);

export const alignUp = (value: number, alignment: number): number => Math.ceil(value / alignment) * alignment;

export const nextPowerOfTwo = (value: number): number => 2 ** Math.ceil(Math.log2(Math.max(value, 1)));

/** A map that keeps the `size` entries that were last used, and at most as many again. */
export class Recent<K, V> implements Store<K, V> {
  private current = new Map<K, V>();
  private previous = new Map<K, V>();

  constructor(private readonly size: number) {}

  get(key: K): V | undefined {
    const value = this.current.get(key);
    if (value !== undefined) return value;
    const older = this.previous.get(key);
    if (older !== undefined) this.set(key, older);
    return older;
  }

  set(key: K, value: V): void {
    if (this.current.size >= this.size) [this.previous, this.current] = [this.current, new Map()];
    this.current.set(key, value);
  }
}

const MOST_REMEMBERED = 128;

/** A function of some text, such as a pattern, that keeps its recent results. */
export function remembering<T>(compute: (text: string) => T): (text: string) => T {
  const results = new Recent<string, T>(MOST_REMEMBERED);
  return (text) => results.get(text) ?? getOrCreate(results, text, () => compute(text));
}

/** Constructing a subclass of this adds the subclass's private fields to an object that exists already. */
class Stamp {
  constructor(target: object) {
    // biome-ignore lint/correctness/noConstructorReturn: that is how the fields get onto `target`.
    return target;
  }
}

interface HiddenField<K, V> {
  add(target: K, value: V): void;
  has(target: K): boolean;
  get(target: K): V;
}

/** A private field that can be added, once, to any object. */
export function hiddenField<K extends object, V>(): HiddenField<K, V> {
  class Holder extends Stamp {
    readonly #value: V;

    constructor(target: K, value: V) {
      super(target);
      this.#value = value;
    }

    static readonly field: HiddenField<K, V> = {
      add: (target, value) => void new Holder(target, value),
      has: (target) => #value in target,
      get: (target) => (target as object as Holder).#value,
    };
  }
  return Holder.field;
}

/**
 * A function of an immutable object, which keeps each result in a private field of that object. A `WeakMap` would keep
 * the results of short-lived objects until a full collection.
 */
export function rememberingFor<K extends object, V>(compute: (key: K) => V): (key: K) => V {
  const result = hiddenField<K, V>();
  return (key) => {
    if (!result.has(key)) result.add(key, compute(key));
    return result.get(key);
  };
}
