import { detached } from './collections.js';

/** A cache of bounded size that keeps what was used lately, in two generations. */
export class Recent<V> {
  private young = new Map<string, V>();
  private old = new Map<string, V>();

  constructor(private readonly generationSize: number) {}

  get(key: string): V | undefined {
    const found = this.young.get(key);
    if (found !== undefined) return found;
    const earlier = this.old.get(key);
    if (earlier !== undefined) this.set(key, earlier);
    return earlier;
  }

  set(key: string, value: V): void {
    if (this.young.size >= this.generationSize) {
      this.old = this.young;
      this.young = new Map();
    }
    this.young.set(detachedText(key), value);
  }
}

// V8 copies a slice that is shorter than this.
const SHORTEST_SHARING_SLICE = 13;

export function detachedText(text: string): string {
  return text.length < SHORTEST_SHARING_SLICE ? text : detached(text);
}
