const TAB = 9;
const NEWLINE = 10;

/** Sorted ASCII lines of `key<TAB>value`, searched where they lie: opening one parses nothing. */
export class SortedTable {
  constructor(private readonly bytes: Buffer) {}

  /** The keys of the lines that hold some text. */
  keysOfLinesWith(text: string): string[] {
    const { bytes } = this;
    const keys: string[] = [];
    for (let at = bytes.indexOf(text); at >= 0; at = bytes.indexOf(text, at + 1)) {
      const start = bytes.lastIndexOf(NEWLINE, at) + 1;
      keys.push(bytes.toString('latin1', start, bytes.indexOf(TAB, start)));
    }
    return keys;
  }

  get(key: string): string | undefined {
    const { bytes } = this;
    let low = 0;
    let high = bytes.length;
    while (low < high) {
      let start = (low + high) >>> 1;
      while (start > low && bytes[start - 1] !== NEWLINE) start--;
      let i = 0;
      while (i < key.length && bytes[start + i] === key.charCodeAt(i)) i++;
      const order = bytes[start + i]! - (i < key.length ? key.charCodeAt(i) : TAB);
      if (order > 0) {
        high = start;
        continue;
      }
      const end = bytes.indexOf(NEWLINE, start);
      if (order === 0)
        return key.includes('\t') ? undefined : bytes.toString('latin1', start + i + 1, end);
      low = end + 1;
    }
    return undefined;
  }
}
