import { OP } from './pickle-opcodes.js';

/** What a pickle may refer to outside itself. Nothing else is ever looked up or called. */
export interface PickleWorld {
  /** By dotted name. The functions among them may be called with arguments from the file. */
  globals: ReadonlyMap<string, unknown>;
  persistent(id: unknown): unknown;
}

/** The pickle is whole, but needs something that is not on the whitelist. */
export class ForeignPickleError extends Error {}

/**
 * Reads the plain data in Python's binary pickles, one after another. Dicts become Maps; lists and
 * tuples become arrays. No instruction jumps or copies, so time and memory follow the input's size.
 */
export class Unpickler {
  /** Where the next pickle starts. */
  offset = 0;
  private stack: unknown[] = [];
  private outerStacks: unknown[][] = [];
  private readonly memo = new Map<number, unknown>();

  constructor(
    private readonly bytes: Buffer,
    private readonly world: PickleWorld,
  ) {}

  load(): unknown {
    this.memo.clear();
    this.stack = [];
    this.outerStacks = [];
    for (let code = this.unsigned(1); code !== OP.STOP; code = this.unsigned(1)) {
      const produce = this.producers[code];
      const act = this.actions[code];
      if (produce) {
        const value = produce(); // it may change which stack is current
        this.stack.push(value);
      } else if (act) act();
      else throw new Error(`unknown instruction ${code} at byte ${this.offset - 1} of a pickle`);
    }
    return this.pop();
  }

  /** The instructions that leave a value on the stack. */
  private readonly producers: Record<number, () => unknown> = {
    [OP.NONE]: () => null,
    [OP.NEWTRUE]: () => true,
    [OP.NEWFALSE]: () => false,
    [OP.BININT]: () => this.take(4).readInt32LE(),
    [OP.BININT1]: () => this.unsigned(1),
    [OP.BININT2]: () => this.unsigned(2),
    [OP.LONG1]: () => this.long(),
    [OP.BINFLOAT]: () => this.take(8).readDoubleBE(),
    [OP.BINSTRING]: () => this.text(4),
    [OP.SHORT_BINSTRING]: () => this.text(1),
    [OP.BINUNICODE]: () => this.text(4),
    [OP.SHORT_BINUNICODE]: () => this.text(1),
    [OP.EMPTY_TUPLE]: () => [],
    [OP.EMPTY_LIST]: () => [],
    [OP.EMPTY_DICT]: () => new Map(),
    [OP.TUPLE]: () => this.popToMark(),
    [OP.TUPLE1]: () => this.popMany(1),
    [OP.TUPLE2]: () => this.popMany(2),
    [OP.TUPLE3]: () => this.popMany(3),
    [OP.BINGET]: () => this.recall(this.unsigned(1)),
    [OP.LONG_BINGET]: () => this.recall(this.unsigned(4)),
    [OP.GLOBAL]: () => this.global([this.line(), this.line()]),
    [OP.STACK_GLOBAL]: () => this.global(this.popMany(2)),
    [OP.REDUCE]: () => this.call(this.popMany(2)),
    [OP.BINPERSID]: () => this.world.persistent(this.pop()),
  };

  private readonly actions: Record<number, () => unknown> = {
    [OP.PROTO]: () => this.take(1),
    [OP.FRAME]: () => this.take(8),
    [OP.MARK]: () => this.mark(),
    [OP.BINPUT]: () => this.memo.set(this.unsigned(1), this.top()),
    [OP.LONG_BINPUT]: () => this.memo.set(this.unsigned(4), this.top()),
    [OP.MEMOIZE]: () => this.memo.set(this.memo.size, this.top()),
    [OP.APPEND]: () => this.append(this.popMany(1)),
    [OP.APPENDS]: () => this.append(this.popToMark()),
    [OP.SETITEM]: () => this.setItems(this.popMany(2)),
    [OP.SETITEMS]: () => this.setItems(this.popToMark()),
    [OP.BUILD]: () => this.pop(), // an object's attributes are of no use here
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
    if (this.stack.length < count) throw malformed();
    return this.stack.splice(-count);
  }

  private pop(): unknown {
    return this.popMany(1)[0];
  }

  private top(): unknown {
    return this.stack.at(-1);
  }

  private mark(): void {
    this.outerStacks.push(this.stack);
    this.stack = [];
  }

  private popToMark(): unknown[] {
    const items = this.stack;
    const outer = this.outerStacks.pop();
    if (!outer) throw malformed();
    this.stack = outer;
    return items;
  }

  private recall(index: number): unknown {
    if (!this.memo.has(index)) throw malformed();
    return this.memo.get(index);
  }

  private global(parts: unknown[]): unknown {
    if (!parts.every((part) => typeof part === 'string')) throw malformed();
    const name = parts.join('.');
    if (this.world.globals.has(name)) return this.world.globals.get(name);
    throw new ForeignPickleError(JSON.stringify(name.slice(0, 80)));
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
