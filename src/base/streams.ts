import { onAbort } from './watch.js';

/**
 * Maps a stream with several calls running at once, and yields the results in order. It reads ahead
 * only while the running items' `cost` is under `budget`, and never holds a finished result back to
 * wait for more input. `signal` stops it even while the source is idle.
 */
export async function* mapInOrder<T, R>(
  source: Iterable<T> | AsyncIterable<T>,
  map: (item: T) => Promise<R>,
  budget: number,
  cost: (item: T) => number = () => 1,
  signal?: AbortSignal,
): AsyncGenerator<R> {
  const running: { result: Promise<R>; cost: number }[] = [];
  let spent = 0;
  let isReading = true;
  let isAbandoned = false;
  let wakeReader = (): void => {};
  let wakeConsumer = (): void => {};

  const start = (result: Promise<R>, itemCost: number): void => {
    result.catch(() => {}); // it is awaited below, in its turn
    running.push({ result, cost: itemCost });
    spent += itemCost;
    wakeConsumer();
  };
  const read = async (): Promise<void> => {
    for await (const item of source) {
      if (isAbandoned) return;
      start(map(item), cost(item));
      while (spent >= budget && !isAbandoned)
        await new Promise<void>((wake) => (wakeReader = wake));
      if (isAbandoned) return;
    }
  };
  signal?.throwIfAborted();
  const stopListening = onAbort(signal, () => wakeConsumer());
  void read()
    .catch((error: unknown) => start(Promise.reject(error), 0))
    .finally(() => {
      isReading = false;
      wakeConsumer();
    });

  try {
    while (isReading || running.length > 0) {
      signal?.throwIfAborted();
      const next = running.shift();
      if (!next) {
        await new Promise<void>((wake) => (wakeConsumer = wake));
        continue;
      }
      yield await next.result;
      spent -= next.cost;
      wakeReader();
    }
  } finally {
    stopListening();
    isAbandoned = true;
    wakeReader();
  }
}
