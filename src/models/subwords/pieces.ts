/** The node of the empty text. */
export const ROOT = 0;
/** Stands for a node or an id that does not exist. */
export const ABSENT = -1;

// A slot is a node, named by its offset: its parent, the unit that leads to it, and its id.
const SLOT = 3;
const [PARENT, UNIT, ID] = [0, 1, 2];

/**
 * A vocabulary, as a trie in one hash table. It can be moved between threads, and gives the
 * collector nothing to trace: as a Map, half a million pieces stall the event loop again and again.
 */
export class Pieces {
  private readonly capacity: number;

  constructor(readonly slots: Int32Array) {
    this.capacity = slots.length / SLOT;
  }

  /** With room for pieces of this many UTF-16 units in all. */
  static empty(units: number): Pieces {
    const slots = new Int32Array(SLOT * (Math.ceil(1.1 * units) + 2)).fill(ABSENT);
    slots[ROOT + PARENT] = ROOT; // so that its slot counts as taken
    return new Pieces(slots);
  }

  add(piece: string, id: number): void {
    let node = ROOT;
    for (let i = 0; i < piece.length; i++) {
      const unit = piece.charCodeAt(i);
      const child = this.slotOf(node, unit);
      this.slots[child + PARENT] = node;
      this.slots[child + UNIT] = unit;
      node = child;
    }
    this.slots[node + ID] = id;
  }

  next(node: number, unit: number): number {
    const child = this.slotOf(node, unit);
    return this.slots[child + PARENT] === ABSENT ? ABSENT : child;
  }

  /** The id of the piece that ends at a node. */
  idAt(node: number): number {
    return this.slots[node + ID]!;
  }

  /** The child's slot, or else the free one that it would take. */
  private slotOf(parent: number, unit: number): number {
    const { slots } = this;
    const hash = Math.imul(parent + Math.imul(unit, 0x2c1b3c6d), 0x9e3779b1) >>> 0;
    let slot = SLOT * ((hash * 2 ** -32 * this.capacity) | 0);
    while (slots[slot + PARENT] !== ABSENT) {
      if (slots[slot + PARENT] === parent && slots[slot + UNIT] === unit) break;
      slot = slot + SLOT === slots.length ? 0 : slot + SLOT;
    }
    return slot;
  }
}
