/** Reads a stream's first pieces until `isEnough`. Then `read` gets them, and the stream from its start. */
export async function* withOpening<T, R>(
  source: AsyncIterable<T> | Iterable<T>,
  isEnough: (opening: T[]) => boolean,
  read: (whole: AsyncIterable<T>, opening: T[]) => AsyncIterable<R>,
): AsyncGenerator<R> {
  const stream = joined(source);
  const opening: T[] = [];
  try {
    while (!isEnough(opening)) {
      const { done, value } = await stream.next();
      if (done) break;
      opening.push(value);
    }
    yield* read(joined(opening, stream), opening);
  } finally {
    // Not awaited, as it queues behind any read of an idle pipe.
    stream.return().catch(() => {});
  }
}

async function* joined<T>(...parts: (AsyncIterable<T> | Iterable<T>)[]): AsyncGenerator<T, void> {
  for (const part of parts) yield* part;
}
