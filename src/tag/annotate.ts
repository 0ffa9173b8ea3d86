import { pace, turnIsSpent } from '../base/pacing.js';
import { mapInOrder } from '../base/streams.js';
import type { Span, TaggedSpan } from '../corpus/document.js';
import { NULL_ABOVE } from '../lexicon/senses.js';
import type { Range } from '../text/analyser.js';
import {
  type Criteria,
  type Decision,
  decide,
  followDiscourse,
  toSpan,
  withNoSense,
} from './decide.js';
import { foundIn, inWordNetAlone, type Question, recognisedIn } from './questions.js';
import type { Tagger } from './tagger.js';

// A shorter text has few sections, and is spared the cost of a stream.
const SHORT_TEXT_CHARS = 2000;

/** Tags exactly these spans. Each goes to the first tagger that has a sense for it. */
export async function tagGivenSpans(
  text: string,
  spans: readonly Span[],
  taggers: readonly Tagger[],
  settings: Criteria,
): Promise<TaggedSpan[]> {
  const answers = new Map<Span, TaggedSpan>();
  const settled = new Set<Span>();
  for (const tagger of taggers) {
    const sections = recognisedIn(
      text,
      spans.filter((span) => !settled.has(span)),
      tagger,
    );
    await answer(text, sections, tagger, settings, (tagged, { span, background, isForced }) => {
      const earlier = answers.get(span);
      if (!earlier || (tagged.sense !== null && (!isForced || earlier.sense === null)))
        answers.set(span, tagged);
      if (background <= NULL_ABOVE && !isForced) settled.add(span);
    });
  }
  return spans.map((span) => answers.get(span) ?? withNoSense(span));
}

/** Finds the words and tags them. A later tagger gets what the earlier ones have no sense for. */
export async function findAndTagSpans(
  text: string,
  taggers: readonly Tagger[],
  settings: Criteria,
): Promise<TaggedSpan[]> {
  let spans: TaggedSpan[] = [];
  for (const tagger of taggers) {
    const added: TaggedSpan[] = [];
    const found = foundIn(text, tagger);
    const sections = spans.length === 0 ? found : stillOpen(found, spans);
    await answer(text, sections, tagger, settings, (span) => added.push(span));
    spans = spans.length === 0 ? added : merged(spans, added);
  }
  return spans;
}

/** Not so a null for want of confidence, which says that the use has one of the tagger's senses. */
function fitsNoSense({ sense, confidence }: TaggedSpan): boolean {
  return sense === null && confidence !== undefined;
}

function* stillOpen(sections: Iterable<Question[]>, earlier: TaggedSpan[]): Generator<Question[]> {
  const isOpen = outside(earlier.filter((span) => !fitsNoSense(span)));
  for (const questions of sections) yield questions.filter(({ span }) => isOpen(span));
}

/** A later sense takes the place of an earlier null. */
function merged(earlier: TaggedSpan[], later: TaggedSpan[]): TaggedSpan[] {
  const kept = earlier.filter(outside(later.filter(({ sense }) => sense !== null)));
  return [...kept, ...later.filter(outside(kept))].sort((a, b) => a.start - b.start);
}

/** Tests whether a range overlaps none of `taken`. Both must come in the order of the text. */
function outside(taken: readonly Range[]): (range: Range) => boolean {
  let next = 0;
  return ({ start, end }) => {
    while (next < taken.length && taken[next]!.end <= start) next++;
    return next === taken.length || taken[next]!.start >= end;
  };
}

/** A found word may be part of another word's phrase, so all that was found in its context is asked too. */
function bearingOn(wanted: ReadonlySet<number>, section: Question[]): Question[] {
  const isWanted = ({ candidates }: Question): boolean => candidates.some((i) => wanted.has(i));
  const own = section.filter(isWanted);
  if (own.length === 0 || own[0]!.allowed) return own;
  const contexts = new Set(own.map(({ text }) => text));
  return section.filter(({ text }) => contexts.has(text));
}

/** Only a few sections are under way at once, so a long text neither fills memory nor holds others up. */
async function answer(
  text: string,
  sections: Iterable<Question[]>,
  tagger: Tagger,
  settings: Criteria,
  take: (tagged: TaggedSpan, decision: Decision) => void,
): Promise<void> {
  const { lexicon } = tagger;
  const { discourse, signal } = settings;
  const wanted = settings.wanted?.get(lexicon);
  const decideOn = async (section: Question[]): Promise<Decision[]> => {
    let questions = wanted ? bearingOn(wanted, section) : section;
    if (settings.senses === 'wordnet')
      questions = questions.flatMap((question) => inWordNetAlone(question, lexicon));
    const answers = await tagger.classify(questions, { signal });
    if (turnIsSpent()) await pace(signal);
    return decide(questions, answers, lexicon, settings);
  };

  const finish = (decision: Decision): void => take(toSpan(decision, lexicon, settings), decision);
  // A document's uses of a word vote together, so those decisions wait for the end.
  const waiting: Decision[] = [];
  const collect = discourse ? (decision: Decision) => waiting.push(decision) : finish;
  if (text.length <= SHORT_TEXT_CHARS) {
    for (const section of sections) (await decideOn(section)).forEach(collect);
  } else {
    const decided = mapInOrder(paced(sections, signal), decideOn, tagger.sectionsAhead);
    for await (const decisions of decided) decisions.forEach(collect);
  }
  if (!discourse) return;
  await followDiscourse(waiting, lexicon, signal);
  for (const decision of waiting) {
    finish(decision);
    if (turnIsSpent()) await pace(signal);
  }
}

async function* paced<T>(items: Iterable<T>, signal?: AbortSignal): AsyncGenerator<T> {
  for (const item of items) {
    yield item;
    await pace(signal);
  }
}
