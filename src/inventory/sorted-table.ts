const TAB = 9;
const NEWLINE = 10;

/** Sorted ASCII lines of `key<TAB>value…`, searched where they lie: opening one parses nothing. */
export class SortedTable {
  /** Where each line starts, and then where the last one ends. */
  private readonly starts: Int32Array;

  constructor(private readonly bytes: Buffer) {
    const starts = [0];
    for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1))
      starts.push(at + 1);
    this.starts = Int32Array.from(starts);
  }

  /** The keys of the lines that hold some text. */
  keysOfLinesWith(text: string): string[] {
    const { bytes } = this;
    const keys: string[] = [];
    for (let at = bytes.indexOf(text); at >= 0; at = bytes.indexOf(text, at + 1))
      keys.push(this.keyAt(bytes.lastIndexOf(NEWLINE, at) + 1));
    return keys;
  }

  /** Each line that has a key, as that key and then its values. */
  rowsWith(key: string): string[][] {
    const { bytes, starts } = this;
    const rows: string[][] = [];
    if (key.includes('\t')) return rows;
    for (let line = this.linesBefore(key); this.compare(starts[line]!, key) === 0; line++)
      rows.push(bytes.toString('latin1', starts[line]!, starts[line + 1]! - 1).split('\t'));
    return rows;
  }

  has(key: string): boolean {
    return !key.includes('\t') && this.compare(this.starts[this.linesBefore(key)]!, key) === 0;
  }

  keys(): string[] {
    return Array.from(this.starts.subarray(0, -1), (start) => this.keyAt(start));
  }

  /** How many lines have a key that sorts before this one. */
  private linesBefore(key: string): number {
    let low = 0;
    let high = this.starts.length - 1;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.compare(this.starts[middle]!, key) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private compare(start: number, key: string): number {
    const { bytes } = this;
    let i = 0;
    while (i < key.length && bytes[start + i] === key.charCodeAt(i)) i++;
    return bytes[start + i]! - (i < key.length ? key.charCodeAt(i) : TAB);
  }

  private keyAt(start: number): string {
    return this.bytes.toString('latin1', start, this.bytes.indexOf(TAB, start));
  }
}
