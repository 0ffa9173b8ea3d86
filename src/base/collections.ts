export function getOrCreate<K, V>(map: Map<K, V>, key: K, create: () => V): V {
  let value = map.get(key);
  if (value === undefined) {
    value = create();
    map.set(key, value);
  }
  return value;
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) getOrCreate(groups, keyOf(item), () => []).push(item);
  return groups;
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

export function* chunks<T>(items: Iterable<T>, size: number): Generator<T[]> {
  let chunk: T[] = [];
  for (const item of items) {
    if (chunk.push(item) < size) continue;
    yield chunk;
    chunk = [];
  }
  if (chunk.length > 0) yield chunk;
}

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

/** 0 for no values. */
export function mean(values: readonly number[]): number {
  return values.length === 0 ? 0 : sum(values) / values.length;
}

export function range(length: number, first = 0): number[] {
  return Array.from({ length }, (_, i) => first + i);
}

/** The index of the first of the highest values. */
export function argmax(values: ArrayLike<number>): number {
  let best = 0;
  for (let i = 1; i < values.length; i++) if (values[i]! > values[best]!) best = i;
  return best;
}

// V8 copies a slice that is shorter than this.
const SHORTEST_SHARING_SLICE = 13;

/** A copy whose strings own their characters: V8's slices keep the whole of their parent string alive. */
export function detached<T>(value: T): T {
  if (typeof value === 'string' && value.length < SHORTEST_SHARING_SLICE) return value;
  return JSON.parse(JSON.stringify(value));
}

export function product(values: readonly number[]): number {
  return values.reduce((a, b) => a * b, 1);
}
