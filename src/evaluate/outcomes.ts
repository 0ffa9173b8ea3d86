import { detached, getOrCreate } from '../base/collections.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import { type Document, NO_SENSE, type Span, type TaggedSpan } from '../corpus/document.js';
import type { Sense } from '../inventory/inventory.js';
import { lemmaOfKey, senseNamed, standardId } from '../inventory/sense-ids.js';
import { loadWordNet, type WordNet } from '../inventory/wordnet.js';
import type { TagOptions } from '../tag/decide.js';
import type { Model, ModelSense } from '../tag/model.js';
import { normalisePos } from '../text/analyser.js';
import { usageInSentence } from '../text/context.js';
import { fold } from '../text/tokens.js';
import { isCorrect, type Outcome } from './scores.js';

// The unified format's ids, when its sets are joined: senseval2.d000.s000.t000.
const SUBSET_IN_ID = /^(.+)\.d\d+\.s\d+\.t\d+$/;

/** A text, and those of its spans that have gold senses. */
export interface GoldDocument {
  text: string;
  spans: Span[];
}

/** Has a model tag gold data, and sets each of its answers beside the right ones. */
export class Scorer {
  readonly outcomes: Outcome[] = [];
  /** The mistakes whose gold sense the model does not list. */
  readonly unreachable: Pick<Outcome, 'lemma' | 'gold'>[] = [];
  private readonly sensesByWord = new Map<string, ModelSense[]>();
  private readonly wordnetSenses = new Map<string, Sense[]>();
  private wordnet?: WordNet;

  constructor(
    private readonly model: Model,
    private readonly findSpans: boolean,
    private readonly signal?: AbortSignal,
    private readonly senses?: TagOptions['senses'],
  ) {}

  async add(set: string, documents: readonly GoldDocument[]): Promise<void> {
    const { model, findSpans, signal } = this;
    // Where `none` is ever right, the model may say it of any span, or the gold would tell it which.
    const mayBeNone = documents.some(({ spans }) => spans.some(({ gold }) => gold!.some(isNone)));
    // A given span gets its best listed sense, unless it comes with a null one.
    const asked = ({ start, end, lemma, pos }: Span): Span =>
      mayBeNone ? { start, end, lemma, pos, sense: null } : { start, end, lemma, pos };
    const questions = documents.map(
      ({ text, spans }): Document => (findSpans ? { text } : { text, spans: spans.map(asked) }),
    );

    let next = 0;
    for await (const { text, spans } of model.tagAll(questions, { signal, senses: this.senses })) {
      const found = new Map(spans.map((span) => [`${span.start} ${span.end}`, span]));
      for (const [i, span] of documents[next++]!.spans.entries()) {
        const answer = findSpans ? found.get(`${span.start} ${span.end}`) : spans[i];
        // A null without a confidence only says that the model lacks the word.
        if (mayBeNone && answer?.confidence !== undefined) answer.sense ??= NO_SENSE;
        this.outcomes.push(await this.outcomeOf(set, text, span, answer));
        if (turnIsSpent()) await pace(signal);
      }
    }
  }

  /** A sense may be another lemma's than the gold's, or a WordNet sense that the model lacks. */
  glossOf(lemma: string, id: string): string | undefined {
    const keyLemma = lemmaOfKey(id) ?? lemma;
    const named = (sense: { id: string }): boolean => sense.id === id;
    const listed = this.sensesOf(lemma).find(named) ?? this.sensesOf(keyLemma).find(named);
    const unlisted = this.wordnet?.senses(keyLemma).find(named);
    return listed?.gloss ?? (unlisted && this.wordnet!.synset(unlisted.synset)?.gloss);
  }

  private async outcomeOf(
    set: string,
    text: string,
    span: Span,
    answer?: TaggedSpan,
  ): Promise<Outcome> {
    const written = span.lemma ?? answer?.lemma ?? text.slice(span.start, span.end);
    const lemma = detached(fold(written.replaceAll('_', ' ')));
    const pos = span.pos ? normalisePos(span.pos) : undefined;
    const senses = this.sensesOf(lemma);
    const gold = span.gold!.map(
      (label) =>
        senses[senseNamed(label, senses)]?.id ??
        (isNone(label) ? NO_SENSE : detached(standardId(label))),
    );
    const sense = answer?.sense ?? null;
    const first = await this.firstSense(lemma, pos, gold[0]!);
    const isMistake = !isCorrect({ gold, sense });
    if (isMistake && !gold.includes(NO_SENSE) && !senses.some(({ id }) => gold.includes(id)))
      this.unreachable.push({ lemma, gold });
    return {
      set,
      subset: typeof span.id === 'string' ? SUBSET_IN_ID.exec(span.id)?.[1] : undefined,
      lemma,
      pos: pos ?? 'ANY',
      gold,
      sense,
      confidence: sense === null ? 0 : answer!.confidence!,
      firstSense: first && (senses[senseNamed(first, senses)]?.id ?? first),
      isPolysemous: this.sensesOf(lemma, pos).length > 1,
      usage: isMistake ? detached(usageInSentence(text, span)) : undefined,
    };
  }

  private sensesOf(lemma: string, pos?: string): ModelSense[] {
    return getOrCreate(this.sensesByWord, `${lemma}\t${pos}`, () => this.model.senses(lemma, pos));
  }

  /** For a gold sense key, WordNet's first sense, whatever the model lists; else the model's. */
  private async firstSense(
    lemma: string,
    pos: string | undefined,
    gold: string,
  ): Promise<string | undefined> {
    const keyLemma = lemmaOfKey(gold);
    if (!keyLemma) return this.sensesOf(lemma, pos)[0]?.id;
    this.wordnet ??= await loadWordNet();
    const inWordNet = (word: string): Sense[] =>
      getOrCreate(this.wordnetSenses, word, () => this.wordnet!.senses(word));
    const firstOf = (word: string, tag?: string): string | undefined =>
      inWordNet(word).find((sense) => sense.pos === tag)?.id;
    return (
      firstOf(lemma, pos) ??
      firstOf(keyLemma, inWordNet(keyLemma).find(({ id }) => id === standardId(gold))?.pos)
    );
  }
}

function isNone(label: string): boolean {
  return label.trim().toLowerCase() === NO_SENSE;
}
