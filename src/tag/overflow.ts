import type { TaggedSpan } from '../corpus/document.js';
import { labelFound } from './annotate.js';
import type { Criteria, TagOptions } from './decide.js';
import type { Model } from './model.js';
import type { Tagger } from './tagger.js';
import { ORDER_CHARS, type Workers } from './workers.js';

// A caller with less than this in hand is spared the way to a worker and back.
const OWN_CHARS = 2 ** 12;
// Reading a longer text's spans back would hold up the event loop.
const LONGEST_CHARS = 2 ** 16;

interface Waiting {
  text: string;
  settings: Criteria;
  resolve(spans: Promise<TaggedSpan[]>): void;
}

/** Finds and labels the words of texts: on this thread while it has room, and else on the workers. */
export class Overflow {
  private charsHere = 0;
  private charsOnWorkers = 0;
  private readonly waiting: Waiting[] = [];

  /** Past `mostOnWorkers` characters, texts wait on this thread, where a cancelled one can be dropped. */
  constructor(
    private readonly taggers: readonly Tagger[],
    private readonly workers: Workers,
    private readonly mostOnWorkers: number,
  ) {}

  label(text: string, settings: Criteria): Promise<TaggedSpan[]> {
    if (this.workers.count === 0) return labelFound(text, this.taggers, settings);
    if (this.charsHere < OWN_CHARS || text.length > LONGEST_CHARS)
      return this.labelHere(text, settings);
    return new Promise((resolve) => {
      // The calls of one turn of the event loop go together.
      if (this.waiting.push({ text, settings, resolve }) === 1) setImmediate(() => this.sendAll());
    });
  }

  private async labelHere(text: string, settings: Criteria): Promise<TaggedSpan[]> {
    this.charsHere += text.length;
    try {
      return await labelFound(text, this.taggers, settings);
    } finally {
      this.charsHere -= text.length;
    }
  }

  private sendAll(): void {
    while (this.waiting.length > 0 && this.charsOnWorkers < this.mostOnWorkers) {
      const batch: Waiting[] = [];
      let chars = 0;
      while (this.waiting.length > 0 && chars < ORDER_CHARS) {
        const call = this.waiting.shift()!;
        const { signal } = call.settings;
        if (signal?.aborted) {
          call.resolve(Promise.reject(signal.reason));
        } else {
          batch.push(call);
          chars += call.text.length;
        }
      }
      if (batch.length > 0) this.send(batch, chars);
    }
  }

  private send(batch: readonly Waiting[], chars: number): void {
    const calls = batch.map(({ text, settings: { signal, wanted, ...options } }) => ({
      text,
      options,
    }));
    const answers = this.workers.offer(import.meta.url, spansAsJson, calls)?.finally(() => {
      this.charsOnWorkers -= chars;
      this.sendAll();
    });
    if (answers) this.charsOnWorkers += chars;
    for (const [i, { text, settings, resolve }] of batch.entries()) {
      const read = (all: string[]): TaggedSpan[] => {
        settings.signal?.throwIfAborted();
        return JSON.parse(all[i]!);
      };
      resolve(answers?.then(read) ?? this.labelHere(text, settings));
    }
  }
}

/** A worker's part. Parsing JSON is much quicker than receiving the objects. */
export function spansAsJson(
  model: Model,
  calls: { text: string; options: TagOptions }[],
): Promise<string[]> {
  return Promise.all(
    calls.map(async ({ text, options }) => JSON.stringify((await model.tag(text, options)).spans)),
  );
}
