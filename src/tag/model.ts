import { createHash } from 'node:crypto';
import pLimit from 'p-limit';
import { z } from 'zod';
import { unique } from '../base/collections.js';
import { PolysemeError } from '../base/errors.js';
import { pace } from '../base/pacing.js';
import { packageVersion, shippedModelPath } from '../base/paths.js';
import { mapInOrder } from '../base/streams.js';
import { validate } from '../base/validate.js';
import {
  checkDocument,
  type Document,
  type Span,
  type TaggedDocument,
  type TaggedSpan,
} from '../corpus/document.js';
import { pathsSchema } from '../corpus/read.js';
import type { Placement } from '../models/addon.js';
import type { SenseDetails } from '../models/lexicon.js';
import type { Manifest, WordEntry } from '../models/manifest.js';
import { computeOptions, placeInference, precisionSchema } from '../models/placement.js';
import { SenseTable } from '../models/sense-table.js';
import type { Pos } from '../text/analyser.js';
import { fold } from '../text/tokens.js';
import { decide, type TagOptions, type TagSettings, tagOptions, unlabelled } from './decide.js';
import { findQuestions, type Question, recogniseSpans } from './questions.js';
import { Tagger } from './tagger.js';

export const loadOptions = z.strictObject({
  ...computeOptions.shape,
  precision: precisionSchema.optional(),
});
export type LoadOptions = z.input<typeof loadOptions>;

export type Input = string | Document;

// Enough to fill the batches of many threads; further calls wait their turn.
const DOCUMENTS_AT_ONCE = 512;
const CHARS_READ_AHEAD = 2 ** 22;

const SHIPPED = 'default';

/**
 * Opens a model folder, or with none the shipped English model, which `default` names too. Given
 * several, the first that knows a word labels it.
 */
export async function load(folders?: string | string[], options: LoadOptions = {}): Promise<Model> {
  const names = validate(pathsSchema, folders ?? [], 'load');
  const paths = (names.length > 0 ? names : [SHIPPED]).map(modelPath);
  const placement = placeInference(validate(loadOptions, options, 'load'));
  const taggers: Tagger[] = [];
  const manifests: Manifest[] = [];
  try {
    for (const path of paths) {
      const [tagger, manifest] = await Tagger.open(path, placement);
      taggers.push(tagger);
      manifests.push(manifest);
    }
  } catch (error) {
    await Promise.all(taggers.map((tagger) => tagger.close()));
    throw error;
  }
  return new Model(taggers, manifests, placement);
}

export function modelPath(name: string): string {
  return name === SHIPPED ? shippedModelPath : name;
}

export interface ModelSense extends SenseDetails {
  id: string;
  lemma: string;
  pos: Pos;
  synset?: string;
}

export class Model {
  private readonly limit = pLimit(DOCUMENTS_AT_ONCE);
  private readonly unfinished = new Set<Promise<unknown>>();
  private closing?: Promise<void>;

  /** Use `load`. */
  constructor(
    private readonly taggers: readonly Tagger[],
    private readonly manifests: readonly Manifest[],
    /** The device, precision and threads that it computes with. */
    readonly placement: Readonly<Placement>,
  ) {}

  /** That of its first folder. */
  get language(): string {
    return this.manifests[0]!.language;
  }

  /** Stands for all that its answers depend on: its folders' contents, the precision and polyseme's version. */
  get fingerprint(): string {
    const contents = createHash('sha256').update(JSON.stringify(this.manifests)).digest('hex');
    return `${contents.slice(0, 16)} (${this.placement.precision}, polyseme ${packageVersion()})`;
  }

  /** The words that its folders list. A model of all WordNet's words lists none: ask it with `senses`. */
  get words(): { lemma: string; senses: WordEntry['senses'] }[] {
    return this.taggers.flatMap(({ lexicon }) =>
      (lexicon instanceof SenseTable ? lexicon.words : []).map(({ lemma, senses }) => ({
        lemma,
        senses: senses.filter(({ id }) => id !== null),
      })),
    );
  }

  /** The senses that the model chooses among for a word, in the inventory's order. */
  senses(lemma: string, pos?: string | null): ModelSense[] {
    validate(z.object({ lemma: z.string(), pos: z.string().nullish() }), { lemma, pos }, 'senses');
    for (const { lexicon } of this.taggers) {
      const senses = lexicon.candidatesOfSpan(lemma, lemma, pos).flatMap((i) => {
        const { id, lemma, pos, synset } = lexicon.classes[i]!;
        return id === null ? [] : [{ id, lemma, pos, synset, ...lexicon.details(i) }];
      });
      if (senses.length > 0) return senses;
    }
    return [];
  }

  /** Concurrent calls share batches. */
  async tag(input: Input, options: TagOptions = {}): Promise<TaggedDocument> {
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
    const cost = (input: Input): number =>
      Math.max(
        CHARS_READ_AHEAD / DOCUMENTS_AT_ONCE,
        (typeof input === 'string' ? input : input?.text)?.length || 0,
      );
    yield* mapInOrder(
      inputs,
      (input) => this.start(input, settings, `document ${++count}`),
      CHARS_READ_AHEAD,
      cost,
    );
  }

  /** Lets the calls that have begun finish, then frees the native memory and threads. */
  close(): Promise<void> {
    this.closing ??= Promise.allSettled(this.unfinished).then(async () => {
      await Promise.all(this.taggers.map((tagger) => tagger.close()));
    });
    return this.closing;
  }

  private check(options: TagOptions): TagSettings {
    const settings = validate(tagOptions, options, 'tag');
    const only = settings.only?.flatMap((word) => {
      const senses = this.senses(word);
      if (senses.length > 0) return unique(senses.map(({ lemma }) => fold(lemma)));
      throw new PolysemeError('UNKNOWN_WORD', `only: the model does not know "${word.trim()}".`);
    });
    return { ...settings, only };
  }

  private async start(input: Input, settings: TagSettings, place: string): Promise<TaggedDocument> {
    if (this.closing) throw new PolysemeError('CLOSED', 'The model is closed.');
    const document = checkDocument(typeof input === 'string' ? { text: input } : input, place);
    const work = this.limit(async () => {
      await pace(settings.signal);
      const spans = document.spans
        ? await this.labelGiven(document.text, document.spans, settings)
        : await this.labelFound(document.text, settings);
      return { ...document, spans };
    });
    this.unfinished.add(work);
    return work.finally(() => this.unfinished.delete(work));
  }

  private async labelGiven(
    text: string,
    spans: Span[],
    settings: TagSettings,
  ): Promise<TaggedSpan[]> {
    const labels = new Map<Span, TaggedSpan>();
    for (const tagger of this.taggers) {
      const open = spans.filter((span) => !labels.has(span));
      const questions = wanted(
        await recogniseSpans(text, open, tagger, settings.signal),
        tagger,
        settings,
      );
      for (const [i, label] of (await answer(questions, tagger, settings, true)).entries())
        labels.set(questions[i]!.span, label);
    }
    return spans.map((span) => labels.get(span) ?? unlabelled(span));
  }

  private async labelFound(text: string, settings: TagSettings): Promise<TaggedSpan[]> {
    let spans: TaggedSpan[] = [];
    for (const tagger of this.taggers) {
      const questions = wanted(
        await findQuestions(text, tagger, settings.signal),
        tagger,
        settings,
      );
      const labels = await answer(outside(spans, questions), tagger, settings, false);
      spans = spans.length === 0 ? labels : [...spans, ...labels].sort((a, b) => a.start - b.start);
    }
    return spans;
  }
}

async function answer(
  questions: Question[],
  tagger: Tagger,
  settings: TagSettings,
  areGiven: boolean,
): Promise<TaggedSpan[]> {
  const answers = await tagger.classify(
    questions.map(({ occurrence }) => occurrence),
    { signal: settings.signal },
  );
  return decide(questions, answers, tagger.lexicon, { ...settings, areGiven });
}

function wanted(questions: Question[], { lexicon }: Tagger, { only }: TagSettings): Question[] {
  if (!only) return questions;
  return questions.filter(({ occurrence }) =>
    occurrence.candidates.some((i) => only.includes(fold(lexicon.classes[i]!.lemma))),
  );
}

/** The questions that overlap no taken span. Both lists are in order. */
function outside(taken: readonly Span[], questions: Question[]): Question[] {
  let next = 0;
  return questions.filter(({ span }) => {
    while (next < taken.length && taken[next]!.end <= span.start) next++;
    return next === taken.length || taken[next]!.start >= span.end;
  });
}

export function checkModel(model: unknown, place: string): void {
  if (model instanceof Model) return;
  throw new PolysemeError(
    'INVALID_ARGUMENT',
    `${place}: expected a model, as "await load(folder)" gives.`,
  );
}
