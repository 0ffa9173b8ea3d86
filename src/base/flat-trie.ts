/** The node of the empty text. */
export const ROOT = -1;
/** Stands for a node that does not exist. It has no children and no value. */
export const NOWHERE = 0;

// A slot is a node, named by its offset: its parent, the unit that leads to it, and its value + 1.
const SLOT = 3;
const [PARENT, UNIT, VALUE] = [0, 1, 2];
// In so full a table, a search for a missing child passes some sixty slots. So each of the spare bits
// above a node's unit rules out a sixteenth of all units as its children.
const UNIT_BITS = 0xffff;
const ruledOutBit = (unit: number): number => 1 << (16 + (unit & 15));

/**
 * Maps strings to whole numbers, as a trie in one hash table of a fixed size. Unlike a Map, it can be
 * moved between threads, and gives the collector nothing to trace or to size the heap by.
 */
export class FlatTrie {
  constructor(readonly slots: Int32Array) {}

  /** Keys take a node for each UTF-16 unit, except where they begin alike. More must never be set. */
  static withRoomFor(nodes: number): FlatTrie {
    return new FlatTrie(new Int32Array(SLOT * (Math.ceil(1.1 * nodes) + 2)));
  }

  static nodesOf(keys: Iterable<string>): number {
    let [nodes, previous] = [0, ''];
    for (const key of [...keys].sort()) {
      let common = 0;
      while (common < key.length && key[common] === previous[common]) common++;
      [nodes, previous] = [nodes + key.length - common, key];
    }
    return nodes;
  }

  /** A search ends at a free slot, so a table with none cannot be used. */
  get hasFreeSlot(): boolean {
    const { slots } = this;
    const isFree = (parent: number, i: number): boolean =>
      i > 0 && i % SLOT === 0 && parent === NOWHERE;
    return slots.length % SLOT === 0 && slots.some(isFree);
  }

  /** The empty key is ignored. */
  set(key: string, value: number): void {
    let node = ROOT;
    for (let i = 0; i < key.length; i++) {
      const unit = key.charCodeAt(i);
      const child = this.slotOf(node, unit);
      if (this.slots[child + PARENT] === NOWHERE) this.slots.set([node, unit | ~UNIT_BITS], child);
      if (node !== ROOT) this.slots[node + UNIT]! &= ~ruledOutBit(unit);
      node = child;
    }
    if (node !== ROOT) this.slots[node + VALUE] = value + 1;
  }

  next(node: number, unit: number): number {
    if (node === NOWHERE) return NOWHERE;
    if (node !== ROOT && this.slots[node + UNIT]! & ruledOutBit(unit)) return NOWHERE;
    const child = this.slotOf(node, unit);
    return this.slots[child + PARENT] === NOWHERE ? NOWHERE : child;
  }

  after(node: number, text: string): number {
    let reached = node;
    for (let i = 0; i < text.length && reached !== NOWHERE; i++)
      reached = this.next(reached, text.charCodeAt(i));
    return reached;
  }

  /** That of the key that ends at a node, or else -1. */
  valueAt(node: number): number {
    return this.slots[node + VALUE]! - 1;
  }

  /** The child's slot, or else the free one that it would take. The first slot is NOWHERE's. */
  private slotOf(parent: number, unit: number): number {
    const { slots } = this;
    const hash = Math.imul(parent + Math.imul(unit, 0x2c1b3c6d), 0x9e3779b1) >>> 0;
    let slot = SLOT * (1 + ((hash * 2 ** -32 * (slots.length / SLOT - 1)) | 0));
    while (slots[slot + PARENT] !== NOWHERE) {
      if (slots[slot + PARENT] === parent && (slots[slot + UNIT]! & UNIT_BITS) === unit) break;
      slot = slot + SLOT === slots.length ? SLOT : slot + SLOT;
    }
    return slot;
  }
}
