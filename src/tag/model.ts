import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import { unique } from '../base/collections.js';
import { PolysemeError } from '../base/errors.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import { fastModelPath, packageVersion, shippedModelPath } from '../base/paths.js';
import { mapInOrder } from '../base/streams.js';
import { validate } from '../base/validate.js';
import { watchOptions } from '../base/watch.js';
import { z } from '../base/zod.js';
import {
  checkDocument,
  type Document,
  type Span,
  type TaggedDocument,
  type TaggedSpan,
} from '../corpus/document.js';
import { fromCodePoints, toCodePoints } from '../corpus/offsets.js';
import { pathsSchema } from '../corpus/read.js';
import type { Placement } from '../engine/addon.js';
import {
  computeOptions,
  passedOverGpu,
  placeInference,
  precisionSchema,
} from '../engine/placement.js';
import type { SenseEntry } from '../lexicon/entries.js';
import type { Lexicon } from '../lexicon/lexicon.js';
import { openLexicon, readModel } from '../model/folder.js';
import { proseOf } from '../text/markup.js';
import { fold } from '../text/tokens.js';
import { damaged } from '../weights/binary-file.js';
import { findAndTagSpans, tagGivenSpans } from './annotate.js';
import { type Criteria, ofPos, type TagOptions, tagOptions } from './decide.js';
import {
  type ExpandOptions,
  type Expansion,
  expandOptions,
  expansionsOf,
  LIKELY_SENSES,
} from './expand.js';
import { answerInProse, knownProse, moveToSource } from './marked-up.js';
import { partsOf, type TextPart } from './parts.js';
import { charsToKeepBusy, ReadAhead } from './read-ahead.js';
import { Tagger } from './tagger.js';
import { type ModelSense, sensesIn } from './word-senses.js';
import { Workers } from './workers.js';

export const loadOptions = z.strictObject({
  ...computeOptions.shape,
  precision: precisionSchema.optional(),
  onWarning: watchOptions.shape.onWarning,
});
export type LoadOptions = z.input<typeof loadOptions>;

const sensesArguments = z.object({ lemma: z.string(), pos: z.string().nullish() });

export type Input = string | Document;

// So that enough documents are under way even if all are this short. Further calls wait their turn.
const SHORT_DOCUMENT_CHARS = 64;
const FEWEST_DOCUMENTS_AT_ONCE = 512;
// A caller with less than this in hand is spared the way to a worker and back.
const CHARS_BEFORE_WORKERS = 2 ** 12;

const SHIPPED = 'default';
const FAST = 'fast';

/**
 * Opens a model folder, or with none the shipped English model, which `default` names too. `fast` is
 * its smaller sibling, unless a model's folder has that name. Given several, the first that has a sense for a use tags it.
 */
export async function load(folders?: string | string[], options: LoadOptions = {}): Promise<Model> {
  if (typeof folders === 'object' && folders !== null && !Array.isArray(folders))
    throw new PolysemeError(
      'INVALID_ARGUMENT',
      "load: options come second, as in load('default', { threads: 1 }).",
    );
  const names = validate(pathsSchema, folders ?? [], 'load');
  const paths = (names.length > 0 ? names : [SHIPPED]).map(modelPath);
  const settings = validate(loadOptions, options, 'load');
  const placement = placeInference(settings);
  const whyNoGpu = passedOverGpu(settings.device);
  if (whyNoGpu) settings.onWarning?.(whyNoGpu);
  return Model.open(paths, placement, settings.threads);
}

export function modelPath(name: string): string {
  if (name === FAST && !existsSync(join(name, 'manifest.json'))) return fastModelPath;
  return name === SHIPPED ? shippedModelPath : name;
}

export type { ModelSense };

export class Model {
  /** @internal */
  readonly workers: Workers;
  private readonly limit: LimitFunction;
  private readonly unfinished = new Set<Promise<unknown>>();
  private charsOnThisThread = 0;
  private closing?: Promise<void>;

  private constructor(
    /** @internal One for each folder. */
    readonly taggers: readonly Tagger[],
    /** That of its first folder. */
    readonly language: string,
    /** Stands for all that its answers depend on: its folders' contents, the precision and polyseme's version. */
    readonly fingerprint: string,
    readonly folders: readonly string[],
    /** The device, precision, engine and threads that it computes with. */
    readonly placement: Readonly<Placement>,
    /** How many of the CPU's cores it may use in all. */
    readonly cores: number,
  ) {
    this.workers = new Workers(this, cores);
    this.limit = pLimit(
      Math.max(FEWEST_DOCUMENTS_AT_ONCE, charsToKeepBusy(this) / SHORT_DOCUMENT_CHARS),
    );
  }

  /** @internal Use `load`. */
  static async open(
    folders: readonly string[],
    placement: Placement,
    cores: number,
  ): Promise<Model> {
    const taggers: Tagger[] = [];
    const contents = createHash('sha256');
    let language: string | undefined;
    try {
      for (const folder of folders) {
        const model = await readModel(folder);
        const lexicon = await openLexicon(model.manifest, folder);
        const { sha256, architecture } = model.manifest;
        const identity = JSON.stringify([sha256.weights, architecture, lexicon.rowCount]);
        const tagger = await Tagger.of(model, lexicon, placement, identity).catch((error) => {
          // The placement has been checked, so what the native core refuses came from the folder.
          throw error.code === 'INVALID_ARGUMENT' ? damaged(folder, error.message) : error;
        });
        taggers.push(tagger);
        contents.update(JSON.stringify(model.manifest));
        language ??= model.manifest.language;
      }
    } catch (error) {
      await Promise.all(taggers.map((tagger) => tagger.close()));
      throw error;
    }
    // Some architectures have no int8.
    const placements = taggers.map(({ network }) => network.placement);
    const used = placements.find((one) => one.precision === placement.precision) ?? placements[0]!;
    const fingerprint = `${contents.digest('hex').slice(0, 16)} (${used.precision}, polyseme ${packageVersion()})`;
    const paths = folders.map((folder) => resolve(folder));
    return new Model(taggers, language!, fingerprint, paths, used, cores);
  }

  /** The words that its folders list. A model of a whole inventory lists none: ask it with `senses`. */
  get words(): { lemma: string; senses: SenseEntry[] }[] {
    return this.taggers.flatMap(({ lexicon }) => lexicon.listedWords());
  }

  /** The senses that the model chooses among for a word, in the inventory's order. */
  senses(lemma: string, pos?: string | null): ModelSense[] {
    validate(sensesArguments, { lemma, pos }, 'senses');
    for (const { lexicon } of this.taggers) {
      const senses = sensesIn(lexicon, lemma, pos);
      if (senses.length > 0) return senses;
    }
    return [];
  }

  /** Concurrent calls share batches. */
  async tag(input: Input, options: TagOptions = {}): Promise<TaggedDocument> {
    if (Array.isArray(input))
      throw new PolysemeError(
        'INVALID_ARGUMENT',
        'tag: expected one text or document. For several, use tagAll().',
      );
    return this.start(input, this.check(options), 'tag');
  }

  /** Yields in the input's order, and reads ahead only a bounded way. */
  async *tagAll(
    inputs: Iterable<Input> | AsyncIterable<Input>,
    options: TagOptions = {},
  ): AsyncGenerator<TaggedDocument> {
    const source = Object(inputs);
    if (
      typeof inputs === 'string' ||
      !(Symbol.iterator in source || Symbol.asyncIterator in source)
    ) {
      throw new PolysemeError(
        'INVALID_ARGUMENT',
        'tagAll: expected a list or stream of documents. For one, use tag().',
      );
    }
    const settings = this.check(options);
    let count = 0;
    const readAhead = new ReadAhead(charsToKeepBusy(this));
    const shareOf = (input: Input): number => {
      const chars = (typeof input === 'string' ? input : input?.text)?.length || 0;
      return Math.max(1 / this.limit.concurrency, readAhead.shareOf(chars));
    };
    const start = (input: Input): Promise<TaggedDocument> =>
      this.start(input, settings, `document ${++count}`);
    for await (const document of mapInOrder(inputs, start, 1, shareOf, settings.signal)) {
      readAhead.record(document.text.length, document.spans.length);
      yield document;
    }
  }

  /** Synonyms for a search query's words, in their order. A word whose sense is in doubt gets none. */
  async expand(query: string, options: ExpandOptions = {}): Promise<Expansion[]> {
    const { minWeight, ...settings } = validate(expandOptions, options, 'expand');
    const text = validate(z.string(), query, 'expand');
    const { spans } = await this.tag(text, { ...settings, top: LIKELY_SENSES });
    return spans.flatMap((span) => expansionsOf(span, this.taggers, minWeight));
  }

  /** Lets the calls that have begun finish, then frees the native memory and threads. */
  close(): Promise<void> {
    this.closing ??= Promise.allSettled(this.unfinished).then(async () => {
      await Promise.all([this.workers, ...this.taggers].map((part) => part.close()));
    });
    return this.closing;
  }

  /** @internal */
  async partsOf(text: string, chars: number, signal?: AbortSignal): Promise<Iterable<TextPart>> {
    return partsOf(text, this.taggers, chars, await proseOf(text, signal));
  }

  /** @internal Makes `close` wait for some work, which must not begin after it. */
  during<T>(work: () => Promise<T>): Promise<T> {
    if (this.closing) return Promise.reject(new PolysemeError('CLOSED', 'The model is closed.'));
    const result = work().finally(() => this.unfinished.delete(result));
    this.unfinished.add(result);
    return result;
  }

  private check(options: TagOptions): Criteria {
    const settings = validate(tagOptions, options, 'tag');
    const lemmas = settings.only?.flatMap((word) => {
      for (const { lexicon } of this.taggers) {
        const classes = lexicon.candidatesOfSpan(word, word).filter((i) => lexicon.isListed(i));
        if (classes.length > 0) return classes.map((i) => fold(lexicon.classAt(i).lemma));
      }
      throw new PolysemeError('UNKNOWN_WORD', `only: the model does not know "${word.trim()}".`);
    });
    const classesIn = (lexicon: Lexicon): Set<number> =>
      new Set(unique(lemmas!).flatMap((lemma) => lexicon.classesOfLemma(lemma)));
    const wanted =
      lemmas && new Map(this.taggers.map(({ lexicon }) => [lexicon, classesIn(lexicon)]));
    return { ...settings, wanted };
  }

  private async start(input: Input, settings: Criteria, place: string): Promise<TaggedDocument> {
    const document = checkDocument(typeof input === 'string' ? { text: input } : input, place);
    const { signal, pos } = settings;
    const isInCodePoints = settings.offsets === 'codepoints';
    const { spans: given } = isInCodePoints ? fromCodePoints(document, place) : document;
    const tagGiven = (text: string, spans: readonly Span[]): Promise<TaggedSpan[]> =>
      tagGivenSpans(text, spans, this.taggers, settings);
    const tag = async (): Promise<TaggedDocument> => {
      if (turnIsSpent() || signal?.aborted) await pace(signal);
      const prose = knownProse(input) ?? (await proseOf(document.text, signal));
      let spans = given
        ? await answerInProse(document.text, given, prose, tagGiven, signal)
        : await moveToSource(await this.findAndTag(prose.text, settings), prose, signal);
      if (pos) spans = ofPos(spans, pos, given);
      if (isInCodePoints) spans = toCodePoints(spans, document.text);
      return Object.assign(document, { spans });
    };
    return this.during(() => this.limit(tag));
  }

  private async findAndTag(text: string, criteria: Criteria): Promise<TaggedSpan[]> {
    if (this.charsOnThisThread >= CHARS_BEFORE_WORKERS) {
      const { wanted, ...settings } = criteria;
      const spans = this.workers.tagText(text, settings);
      if (spans) return spans;
    }
    this.charsOnThisThread += text.length;
    try {
      return await findAndTagSpans(text, this.taggers, criteria);
    } finally {
      this.charsOnThisThread -= text.length;
    }
  }
}

export function checkModel(model: unknown, place: string): void {
  if (model instanceof Model) return;
  throw new PolysemeError(
    'INVALID_ARGUMENT',
    `${place}: expected a model, as "await load(folder)" gives.`,
  );
}
