// A large dictionary has many flaws of a few kinds. Each kind is told once.
import { getOrCreate, sum } from '../base/collections.js';
import { notify, type Watch } from '../base/watch.js';

const LINES_NAMED = 8;
const NAMES_SHOWN = 12;

/** The lines of a file that have each fault. */
export class BadLines {
  private readonly faults = new Map<string, { first: number[]; count: number }>();

  constructor(private readonly path: string) {}

  add(fault: string, line: number): void {
    const lines = getOrCreate(this.faults, fault, () => ({ first: [], count: 0 }));
    if (++lines.count <= LINES_NAMED) lines.first.push(line);
  }

  get count(): number {
    return sum([...this.faults.values()].map(({ count }) => count));
  }

  messages(): string[] {
    return [...this.faults].map(([fault, { first, count }]) => {
      const [line, ...others] = first;
      const rest = count > first.length ? ` and ${count - first.length} more` : '';
      const also = others.length > 0 ? ` The same on line(s) ${others.join(', ')}${rest}.` : '';
      return `${this.path}:${line}: ${fault}${also}`;
    });
  }

  warn({ onWarning }: Watch, consequence = ''): void {
    for (const message of this.messages()) onWarning?.(`${message} ${consequence}`.trim());
  }
}

/** How often each name was met. */
export class Tally {
  private readonly counts = new Map<string, number>();

  add(name: string): void {
    this.counts.set(name, (this.counts.get(name) ?? 0) + 1);
  }

  get size(): number {
    return this.counts.size;
  }

  get total(): number {
    return sum(this.counts.values());
  }

  /** The commonest names, and a count of the rest. */
  names(): string[] {
    const names = [...this.counts].sort(([, a], [, b]) => b - a).map(([name]) => name);
    const rest = names.splice(NAMES_SHOWN).length;
    return rest > 0 ? [...names, `and ${rest} more`] : names;
  }
}

export function notifyOfOtherPos(labels: Tally, path: string, watch: Watch): void {
  if (labels.size === 0) return;
  const message = `${path}: left out ${labels.total} line(s) that are not of a noun, verb, adjective or adverb: ${labels.names().join(', ')}.`;
  notify(watch, message);
}
