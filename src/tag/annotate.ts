import { pace, turnIsSpent } from '../base/pacing.js';
import { mapInOrder } from '../base/streams.js';
import type { Span, TaggedSpan } from '../corpus/document.js';
import {
  type Criteria,
  type Decision,
  decide,
  followDiscourse,
  toSpan,
  unlabelled,
} from './decide.js';
import { foundIn, type Question, recognisedIn } from './questions.js';
import type { Tagger } from './tagger.js';

// A shorter text has few sections, and is spared the cost of a stream.
const SHORT_TEXT_CHARS = 2000;

/** Labels exactly these spans. Each goes to the first tagger that knows its word. */
export async function labelGiven(
  text: string,
  spans: readonly Span[],
  taggers: readonly Tagger[],
  settings: Criteria,
): Promise<TaggedSpan[]> {
  const labels = new Map<Span, TaggedSpan>();
  for (const tagger of taggers) {
    const open = spans.filter((span) => !labels.has(span));
    const reading = { text, sections: recognisedIn(text, open, tagger), areGiven: true };
    await answer(reading, tagger, settings, (label, span) => labels.set(span, label));
  }
  return spans.map((span) => labels.get(span) ?? unlabelled(span));
}

/** Finds the words and labels them. A later tagger gets what the earlier ones have left. */
export async function labelFound(
  text: string,
  taggers: readonly Tagger[],
  settings: Criteria,
): Promise<TaggedSpan[]> {
  let spans: TaggedSpan[] = [];
  for (const tagger of taggers) {
    const added: TaggedSpan[] = [];
    const found = foundIn(text, tagger);
    const sections = spans.length === 0 ? found : outside(spans, found);
    await answer({ text, sections, areGiven: false }, tagger, settings, (label) =>
      added.push(label),
    );
    spans = spans.length === 0 ? added : [...spans, ...added].sort((a, b) => a.start - b.start);
  }
  return spans;
}

interface Reading {
  text: string;
  sections: Iterable<Question[]>;
  /** The spans are the caller's, not the lexicon's finds. */
  areGiven: boolean;
}

/** Only a few sections are under way at once, so a long text neither fills memory nor holds others up. */
async function answer(
  { text, sections, areGiven }: Reading,
  tagger: Tagger,
  settings: Criteria,
  take: (label: TaggedSpan, span: Span) => void,
): Promise<void> {
  const { lexicon } = tagger;
  const { discourse, signal } = settings;
  const wanted = settings.wanted?.get(lexicon);
  const isWanted = ({ candidates }: Question): boolean => candidates.some((i) => wanted!.has(i));
  const decideOn = async (section: Question[]): Promise<Decision[]> => {
    const questions = wanted ? section.filter(isWanted) : section;
    const answers = await tagger.classify(questions, { signal });
    if (turnIsSpent()) await pace(signal);
    return decide(questions, answers, lexicon, settings, areGiven);
  };

  const label = (decision: Decision): void =>
    take(toSpan(decision, lexicon, settings, areGiven), decision.span);
  // A document's uses of a word vote together, so those decisions wait for the end.
  const waiting: Decision[] = [];
  const collect = discourse ? (decision: Decision) => waiting.push(decision) : label;
  if (text.length <= SHORT_TEXT_CHARS) {
    for (const section of sections) (await decideOn(section)).forEach(collect);
  } else {
    const decided = mapInOrder(paced(sections, signal), decideOn, tagger.sectionsAhead);
    for await (const decisions of decided) decisions.forEach(collect);
  }
  if (!discourse) return;
  await followDiscourse(waiting, lexicon, signal);
  for (const decision of waiting) {
    label(decision);
    if (turnIsSpent()) await pace(signal);
  }
}

async function* paced<T>(items: Iterable<T>, signal?: AbortSignal): AsyncGenerator<T> {
  for (const item of items) {
    yield item;
    await pace(signal);
  }
}

/** The questions that overlap no taken span. Both are in order. */
function* outside(taken: readonly Span[], sections: Iterable<Question[]>): Generator<Question[]> {
  let next = 0;
  for (const questions of sections) {
    yield questions.filter(({ span }) => {
      while (next < taken.length && taken[next]!.end <= span.start) next++;
      return next === taken.length || taken[next]!.start >= span.end;
    });
  }
}
