const STOP = 0x2e;

/** What a pickle may refer to outside itself. Nothing else is ever looked up or called. */
export interface PickleScope {
  /** A function that it gives may be called with arguments from the file. */
  global(dottedName: string): unknown;
  persistent(id: unknown): unknown;
}

/**
 * Reads the plain data in Python's binary pickles, one after another. Dicts become Maps; lists and
 * tuples become arrays. No instruction jumps or copies, so time and memory follow the input's size.
 */
export class Unpickler {
  /** Where the next pickle starts. */
  offset = 0;
  private stack: unknown[] = [];
  /** The stack's height at each open MARK. */
  private marks: number[] = [];
  private readonly memo = new Map<number, unknown>();

  constructor(
    private readonly bytes: Buffer,
    private readonly scope: PickleScope,
  ) {}

  load(): unknown {
    this.memo.clear();
    this.stack = [];
    this.marks = [];
    for (let code = this.unsigned(1); code !== STOP; code = this.unsigned(1)) {
      const produce = this.producers[code];
      const act = this.actions[code];
      if (produce) this.stack.push(produce());
      else if (act) act();
      else throw new Error(`unknown instruction ${code} at byte ${this.offset - 1} of a pickle`);
    }
    return this.pop();
  }

  /** The instructions that leave a value on the stack, with their names in Python's pickletools. */
  private readonly producers: Record<number, () => unknown> = {
    78: () => null, // NONE
    136: () => true, // NEWTRUE
    137: () => false, // NEWFALSE
    74: () => this.take(4).readInt32LE(), // BININT
    75: () => this.unsigned(1), // BININT1
    77: () => this.unsigned(2), // BININT2
    138: () => this.long(), // LONG1
    71: () => this.take(8).readDoubleBE(), // BINFLOAT
    84: () => this.text(4), // BINSTRING
    85: () => this.text(1), // SHORT_BINSTRING
    88: () => this.text(4), // BINUNICODE
    140: () => this.text(1), // SHORT_BINUNICODE
    41: () => [], // EMPTY_TUPLE
    93: () => [], // EMPTY_LIST
    125: () => new Map(), // EMPTY_DICT
    116: () => this.popToMark(), // TUPLE
    133: () => this.popMany(1), // TUPLE1
    134: () => this.popMany(2), // TUPLE2
    135: () => this.popMany(3), // TUPLE3
    104: () => this.recall(this.unsigned(1)), // BINGET
    106: () => this.recall(this.unsigned(4)), // LONG_BINGET
    99: () => this.global([this.line(), this.line()]), // GLOBAL
    147: () => this.global(this.popMany(2)), // STACK_GLOBAL
    82: () => this.call(this.popMany(2)), // REDUCE
    81: () => this.scope.persistent(this.pop()), // BINPERSID
  };

  private readonly actions: Record<number, () => unknown> = {
    128: () => this.take(1), // PROTO
    149: () => this.take(8), // FRAME
    40: () => this.marks.push(this.stack.length), // MARK
    113: () => this.memo.set(this.unsigned(1), this.top()), // BINPUT
    114: () => this.memo.set(this.unsigned(4), this.top()), // LONG_BINPUT
    148: () => this.memo.set(this.memo.size, this.top()), // MEMOIZE
    97: () => this.append(this.popMany(1)), // APPEND
    101: () => this.append(this.popToMark()), // APPENDS
    115: () => this.setItems(this.popMany(2)), // SETITEM
    117: () => this.setItems(this.popToMark()), // SETITEMS
    98: () => this.pop(), // BUILD: an object's attributes are of no use here
  };

  private take(count: number): Buffer {
    if (this.offset + count > this.bytes.length) throw new Error('a pickle is cut short');
    this.offset += count;
    return this.bytes.subarray(this.offset - count, this.offset);
  }

  private unsigned(byteCount: number): number {
    return this.take(byteCount).readUIntLE(0, byteCount);
  }

  private long(): number {
    const bytes = this.take(this.unsigned(1));
    const value = bytes.reduceRight((high, byte) => (high << 8n) | BigInt(byte), 0n);
    return Number(BigInt.asIntN(8 * bytes.length, value));
  }

  private text(lengthBytes: number): string {
    return this.take(this.unsigned(lengthBytes)).toString();
  }

  private line(): string {
    const end = this.bytes.indexOf('\n', this.offset);
    return this.take(end < 0 ? Infinity : end + 1 - this.offset)
      .toString()
      .trimEnd();
  }

  private popMany(count: number): unknown[] {
    if (this.stack.length - count < (this.marks.at(-1) ?? 0)) throw malformed();
    return this.stack.splice(-count);
  }

  private pop(): unknown {
    return this.popMany(1)[0];
  }

  private top(): unknown {
    return this.stack.at(-1);
  }

  private popToMark(): unknown[] {
    const mark = this.marks.pop();
    if (mark === undefined) throw malformed();
    return this.stack.splice(mark);
  }

  private recall(index: number): unknown {
    if (!this.memo.has(index)) throw malformed();
    return this.memo.get(index);
  }

  private global(parts: unknown[]): unknown {
    if (!parts.every((part) => typeof part === 'string')) throw malformed();
    return this.scope.global(parts.join('.'));
  }

  private call([callee, args]: unknown[]): unknown {
    if (typeof callee !== 'function' || !Array.isArray(args)) throw malformed();
    return callee(args);
  }

  private append(items: unknown[]): void {
    const list = this.top();
    if (!Array.isArray(list)) throw malformed();
    for (const item of items) list.push(item);
  }

  private setItems(items: unknown[]): void {
    const dict = this.top();
    if (!(dict instanceof Map)) throw malformed();
    for (let i = 0; i < items.length; i += 2) dict.set(items[i], items[i + 1]);
  }
}

function malformed(): Error {
  return new Error('a pickle is malformed');
}
