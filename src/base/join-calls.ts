export interface Joining<T> {
  sizeOf(item: T): number;
  /** A batch goes as soon as it is this large. */
  fullSize: number;
  canJoin?(first: T, next: T): boolean;
}

/**
 * Makes a function of one item from one of many. While `run` is busy, the calls of one turn of the
 * event loop go to it together. A lone call never waits.
 */
export function joinCalls<T, R>(
  run: (items: T[]) => Promise<R[]>,
  { sizeOf, fullSize, canJoin = () => true }: Joining<T>,
): (item: T) => Promise<R> {
  const waiting: { item: T; resolve(result: R): void; reject(error: unknown): void }[] = [];
  let size = 0;
  let running = 0;

  const flush = async (): Promise<void> => {
    const calls = waiting.splice(0);
    if (calls.length === 0) return;
    size = 0;
    running++;
    try {
      const results = await run(calls.map(({ item }) => item));
      for (const [i, { resolve }] of calls.entries()) resolve(results[i]!);
    } catch (error) {
      for (const { reject } of calls) reject(error);
    }
    running--;
  };

  return (item) =>
    new Promise((resolve, reject) => {
      if (waiting[0] && !canJoin(waiting[0].item, item)) void flush();
      waiting.push({ item, resolve, reject });
      size += sizeOf(item);
      if (running === 0 || size >= fullSize) void flush();
      else if (waiting.length === 1) setImmediate(flush);
    });
}
