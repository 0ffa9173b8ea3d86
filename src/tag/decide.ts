import { argmax, groupBy } from '../base/collections.js';
import { pace } from '../base/pacing.js';
import { oneOrMany } from '../base/validate.js';
import { z } from '../base/zod.js';
import type { Span, TaggedSpan } from '../corpus/document.js';
import { offsetsSchema } from '../corpus/offsets.js';
import { discourseWinner, meanProbability } from '../ensemble/discourse.js';
import { isProperNoun, type Lexicon } from '../lexicon/lexicon.js';
import { NULL_ABOVE } from '../lexicon/senses.js';
import { normalisePos, posSchema, type Range } from '../text/analyser.js';
import { type Weighing, weighGiven } from './given-spans.js';
import { FoundSpan, type Question } from './questions.js';

export const tagOptions = z.strictObject({
  /** Adds the likeliest senses as `candidates`. */
  top: z.int().min(1).optional(),
  /** Adds the gloss, synonyms, hypernyms and supersense. */
  details: z.boolean().default(false),
  /** Tags these lemmas and no others. */
  only: oneOrMany(z.string()).optional(),
  /** Keeps the spans whose sense has one of these parts of speech. */
  pos: oneOrMany(
    z
      .string()
      .refine((tag) => !isProperNoun(tag), 'no sense is PROPN: a name has NOUN')
      .pipe(posSchema),
  ).optional(),
  /** `wordnet` leaves out the English model's supplement of newer senses. */
  senses: z.enum(['all', 'wordnet']).default('all'),
  /** Under this confidence the sense is null. */
  minConfidence: z.number().min(0).max(1).default(0),
  /** Where a word occurs three times or more in a document, all its uses get the winning sense. */
  discourse: z.boolean().default(false),
  /** What the offsets of given and returned spans count. Python's strings count `codepoints`. */
  offsets: offsetsSchema,
  signal: z.instanceof(AbortSignal).optional(),
});
export type TagOptions = z.input<typeof tagOptions>;
export type TagSettings = z.output<typeof tagOptions>;
export interface Criteria extends TagSettings {
  /** Each lexicon's classes of the lemmas in `only`. */
  wanted?: ReadonlyMap<Lexicon, ReadonlySet<number>>;
}

export interface Decision extends Weighing {
  span: Span;
}

/** Chooses senses and, among finds that overlap, the first and longest that is a word or phrase. */
export function decide(
  questions: readonly Question[],
  answers: readonly number[][],
  lexicon: Lexicon,
  settings: Criteria,
): Decision[] {
  const wanted = settings.wanted?.get(lexicon);
  const decisions: Decision[] = [];
  let takenUpTo = 0;
  // Those of the split verbs so far that still lie ahead.
  let particles: Range[] = [];
  for (let i = 0; i < questions.length; i++) {
    const { span, allowed } = questions[i]!;
    if (!allowed && (span.start < takenUpTo || isTaken(span as FoundSpan, particles))) continue;
    const decision = weigh(questions[i]!, answers[i]!, lexicon);
    if (allowed) {
      decisions.push({ ...weighGiven(span, allowed, decision, lexicon), span });
      continue;
    }
    const { candidates, choice, background } = decision;
    if (background > NULL_ABOVE && lexicon.mayBeNoWord(candidates)) continue;
    takenUpTo = span.end;
    const { parts } = span as FoundSpan;
    if (parts) particles = [...particles.filter(({ end }) => end > takenUpTo), parts[1]!];
    // A spelling may be a form of several lemmas, of which only some are wanted.
    if (!wanted || wanted.has(candidates[choice]!)) decisions.push(decision);
  }
  return decisions;
}

function isTaken(span: FoundSpan, particles: readonly Range[]): boolean {
  if (particles.length === 0) return false;
  const { start, end } = span.parts?.[1] ?? span;
  return particles.some((particle) => start < particle.end && particle.start < end);
}

/** Takes `probabilities` over, and leaves only the listed senses' in it. */
function weigh(
  { span, candidates }: Question,
  probabilities: number[],
  lexicon: Lexicon,
): Decision {
  let background = 0;
  // In a whole inventory only the last can be a background, which spares a look at the others.
  const first = lexicon.mayBeNoWord(candidates) ? candidates.length - 1 : 0;
  for (let i = first; i < candidates.length; i++) {
    if (lexicon.isListed(candidates[i]!)) continue;
    background += probabilities[i]!;
    probabilities[i] = 0;
  }
  return { span, candidates, probabilities, background, choice: argmax(probabilities) };
}

export async function followDiscourse(
  decisions: readonly Decision[],
  lexicon: Lexicon,
  signal?: AbortSignal,
): Promise<void> {
  const listed = decisions.filter(({ background }) => background <= NULL_ABOVE);
  for (const group of groupBy(
    listed,
    ({ candidates, choice }) => lexicon.classAt(candidates[choice]!).lemma,
  ).values()) {
    await pace(signal);
    const winner = discourseWinner(group);
    if (winner === undefined) continue;
    const classes = lexicon.classesOfLemma(lexicon.classAt(winner).lemma);
    const means = new Map(
      classes.map((senseClass) => [senseClass, meanProbability(group, senseClass)]),
    );
    for (const decision of group) {
      const choice = decision.candidates.indexOf(winner);
      if (choice < 0 || choice === decision.choice) continue;
      // An overruled use rests on the document's evidence, so it takes the document's probabilities.
      decision.probabilities = decision.candidates.map((senseClass) => means.get(senseClass) ?? 0);
      decision.choice = choice;
    }
  }
}

export function toSpan(
  { span, candidates, probabilities, choice, background }: Decision,
  lexicon: Lexicon,
  { top, details, minConfidence }: Criteria,
): TaggedSpan {
  const { id, lemma, pos, synset } = lexicon.classAt(candidates[choice]!);
  const confidence = probabilities[choice]!;
  const isNull = background > NULL_ABOVE || confidence < minConfidence;
  const { start, end } = span;
  let tagged: TaggedSpan;
  if (isNull) {
    const own = span instanceof FoundSpan && !span.parts ? { start, end } : span;
    tagged = withNoSense({ ...own, lemma: (span.lemma as Span['lemma']) ?? lemma });
    if (background > NULL_ABOVE) tagged.confidence = rounded(background);
  } else {
    tagged = synset
      ? { start, end, lemma, pos, sense: id, synset, confidence: rounded(confidence) }
      : { start, end, lemma, pos, sense: id, confidence: rounded(confidence) };
    if (span instanceof FoundSpan) {
      if (span.parts) tagged.parts = span.parts as Range[];
    } else {
      tagged = Object.assign(withoutAnswer(span), tagged, {
        lemma: span.lemma ?? lemma,
        pos: span.pos ?? pos,
      });
    }
    if (details) Object.assign(tagged, lexicon.details(candidates[choice]!));
  }
  if (top) {
    const confidences = probabilities.map(rounded);
    tagged.candidates = candidates
      .map((_, i) => i)
      .filter((i) => lexicon.isListed(candidates[i]!))
      .sort((a, b) => confidences[b]! - confidences[a]!)
      .slice(0, top)
      .map((i) => ({ sense: lexicon.classAt(candidates[i]!).id!, confidence: confidences[i]! }));
  }
  return tagged;
}

/** Leaves out the spans of other parts of speech. Those that were given stay, with no sense. */
export function ofPos(
  spans: TaggedSpan[],
  pos: readonly string[],
  given?: Span[] | null,
): TaggedSpan[] {
  const fits = (span: TaggedSpan): boolean => pos.includes(normalisePos(span.pos ?? ''));
  if (!given) return spans.filter(fits);
  return spans.map((span, i) => (fits(span) ? span : withNoSense(given[i]!)));
}

export function withNoSense(span: Span): TaggedSpan {
  return { ...withoutAnswer(span), sense: null };
}

/** A copy with nothing left of any earlier tagging. */
function withoutAnswer(span: Span): Span {
  if (!('sense' in span)) return { ...span };
  const {
    sense,
    synset,
    confidence,
    candidates,
    gloss,
    synonyms,
    hypernyms,
    supersense,
    ...given
  } = span;
  return given;
}

export function rounded(probability: number): number {
  return Math.round(probability * 1e6) / 1e6;
}
