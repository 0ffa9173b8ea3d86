export interface Line {
  text: string;
  /** From 1. */
  number: number;
}

/** The lines that each piece completes. They come in batches, as awaiting each one would be slow. */
export async function* splitLines(
  pieces: AsyncIterable<string>,
  maxChars: number,
  tooLong: (line: number) => Error,
): AsyncGenerator<Line[]> {
  let number = 1;
  let unfinished = '';
  let endsInReturn = false;
  for await (const piece of pieces) {
    // A \r at the end of a piece may be half of a \r\n, so it waits for the next piece.
    const lines = (endsInReturn ? `\r${piece}` : piece).replace(/\r$/, '').split(/\r\n?|\n/);
    endsInReturn = piece ? piece.endsWith('\r') : endsInReturn;
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop()!;
    yield lines.map((text) => ({ text, number: number++ }));
    if (unfinished.length > maxChars) throw tooLong(number);
  }
  if (unfinished) yield [{ text: unfinished, number }];
}
