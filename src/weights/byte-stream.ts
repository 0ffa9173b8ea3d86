/** Reads a stream of bytes record by record, holding little more than the record at hand. */
export class ByteStream {
  private buffer: Buffer = Buffer.alloc(0);

  constructor(private readonly source: AsyncIterator<Uint8Array>) {}

  /** The next bytes, which stay unread. Fewer than `length` only at the stream's end. */
  async peek(length: number): Promise<Buffer> {
    while (this.buffer.length < length && (await this.fill()));
    return this.buffer.subarray(0, length);
  }

  async take(length: number): Promise<Buffer> {
    const bytes = await this.peek(length);
    if (bytes.length < length) throw new Error('the file is cut short');
    this.buffer = this.buffer.subarray(length);
    return bytes;
  }

  async takeFloats(count: number): Promise<Float32Array> {
    const bytes = await this.take(4 * count);
    return new Float32Array(new Uint8Array(bytes).buffer); // a copy, which is aligned
  }

  /** The text up to a separator or to the stream's end. The separator is read too. */
  async takeUntil(separator: string, maxBytes: number): Promise<string> {
    let end = this.buffer.indexOf(separator);
    while (end < 0 && this.buffer.length <= maxBytes && (await this.fill())) {
      end = this.buffer.indexOf(separator);
    }
    if (end < 0) end = this.buffer.length;
    if (end > maxBytes) throw new Error(`a record is longer than ${maxBytes} bytes`);
    const text = this.buffer.toString('utf8', 0, end);
    this.buffer = this.buffer.subarray(end + 1);
    return text;
  }

  async isOver(): Promise<boolean> {
    return (await this.peek(1)).length === 0;
  }

  private async fill(): Promise<boolean> {
    const { done, value } = await this.source.next();
    if (!done) this.buffer = Buffer.concat([this.buffer, value]);
    return !done;
  }
}
