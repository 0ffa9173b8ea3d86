// What a student should answer on marked sentences: the teacher's opinion, corrected by the marks.
import { sum } from '../../dist/base/collections.js';
import { normalised } from '../../dist/base/probabilities.js';
import { batchOf } from '../../dist/encoders/batching.js';
import { questionsIn } from '../../dist/tag/questions.js';
import { Context } from '../../dist/text/context.js';
import { looksSplit } from './split-verbs.mjs';
import { viewOf } from './views.mjs';

// A treebank and WordNet often differ over participles and modifiers.
const OTHER_POS = 0.1;
// The first teacher follows SemCor, which gives senses to the words of names, skips many small words
// and takes most phrases as meant. These multiply its probability that there is no sense.
const NO_SENSE_FACTORS = { capitalised: 4, lowerCase: 0.3, rarePhrase: 3, nameInLowerCase: 10 };
// So that a mark has something to raise.
const LEAST_PROBABILITY = 1e-7;

const overlap = (a, b) => a.start < b.end && b.start < a.end;
const holds = (outer, inner) => outer.start <= inner.start && inner.end <= outer.end;
const isSame = (a, b) => a.start === b.start && a.end === b.end;

// A constraint gives the factor that a sense's probability takes.
const none = ({ id }) => Number(id === null);
const listed = ({ id }) => Number(id !== null);
const among = (synsets) => (sense) => Number(synsets.includes(sense.synset));
const withLemma = (lemma) => (sense) => Number(sense.lemma === lemma);

function constraintOnWord({ span, senses }, { marks }) {
  const touched = marks.filter((mark) => overlap(mark, span));
  if (touched.some((mark) => mark.isNone && holds(mark, span))) return none;
  if (touched.length > 0 && touched.every(({ isName }) => isName))
    return ({ id, isCommonWord }) => Number(id === null || !isCommonWord);
  const own = touched.find((mark) => isSame(mark, span));
  if (own?.synsets) return among(own.synsets);
  if (own?.lemma) return withLemma(own.lemma);
  if (own?.pos) return ({ id, pos }) => (id === null ? 0 : pos === own.pos ? 1 : OTHER_POS);
  const isRare = senses.every(({ count }) => count === 0);
  const rulesOut = (mark) => mark.isAlone || (isRare && mark.isBeforePreposition);
  if (touched.some((mark) => rulesOut(mark) && !holds(mark, span))) return none;
}

function noSenseFactor({ span, senses, sentence: { text } }) {
  const written = text.slice(span.start, span.end);
  const known = senses.filter(listed);
  const isName = known.every(({ isCommonWord }) => !isCommonWord);
  if (/^[A-Z]/.test(written)) return span.start > 2 && !isName ? NO_SENSE_FACTORS.capitalised : 1;
  if (!written.includes(' ')) return span.parts ? 1 : NO_SENSE_FACTORS.lowerCase;
  if (isName && /[A-Z]/.test(text)) return NO_SENSE_FACTORS.nameInLowerCase;
  const isUnseen = ({ id, count }) => count === 0 && !id.startsWith('new:');
  return known.every(isUnseen) ? NO_SENSE_FACTORS.rarePhrase : 1;
}

function constraintOnSplitVerb({ span, senses }, { text, marks }, isVerb) {
  const own = marks.find((mark) => holds(mark, span));
  const allows = (constraint) => senses.some((sense) => constraint(sense) > 0);
  if (own?.synsets && allows(among(own.synsets))) return among(own.synsets);
  if (own?.lemma) return allows(withLemma(own.lemma)) ? withLemma(own.lemma) : none;
  if (own?.particles) return own.particles.includes(span.parts[1].start) ? listed : none;
  if (!isVerb || (own && !own.synsets)) return none;
  return { true: listed, false: none }[looksSplit(text, span.parts)];
}

/** Undefined where nothing is known. `others` are those of the same sentence. */
function constraintOn(asked, others, english) {
  const { span, senses, sentence } = asked;
  if (senses.some(({ synset }) => synset && synset === sentence.illustrates))
    return among([sentence.illustrates]);
  const written = sentence.text.slice(span.start, span.end);
  // Only a view in capitals has made it a candidate, as `us` becomes `US`.
  if (english.isAlwaysFunctionWord(written.toLowerCase()) && /[a-z]/.test(written)) return none;
  if (!span.parts) return constraintOnWord(asked, sentence);
  const word = others.find((other) => !other.span.parts && isSame(other.span, span));
  const asVerb = word?.opinion.filter((_, i) => word.senses[i].pos === 'VERB') ?? [1];
  return constraintOnSplitVerb(asked, sentence, sum(asVerb) > 0.5);
}

function corrected(asked, constraint, teacher) {
  const {
    opinion,
    senses,
    sentence: { source },
  } = asked;
  const noSense = teacher.knowsTodaysEnglish ? 1 : noSenseFactor(asked);
  const isPossible = constraint && senses.some((sense) => constraint(sense) > 0);
  const factorOf = (sense) =>
    (isPossible ? Math.max(source.doubt ?? 0, constraint(sense)) : 1) *
    (sense.id === null ? noSense : 1) *
    (sense.id?.startsWith('new:') ? (source.newSenses ?? 1) : 1);
  return normalised(opinion.map((p, i) => (p + LEAST_PROBABILITY) * factorOf(senses[i])));
}

/** Each word of the sentences' views, with its label. The teacher reads the sentences as they were written. */
export async function examplesOf(sentences, { teacher, lexicon, english, views }, random) {
  const groups = sentences.map((sentence) => {
    const view = viewOf(sentence.text, random, views);
    return questionsIn(view.text, new Context(view.text, [view]), lexicon).map((question) => ({
      ...question,
      sentence,
      senses: question.candidates.map((candidate) => lexicon.classAt(candidate)),
    }));
  });
  const all = groups.flat();
  const vectors = await teacher.vectors(
    all.map(({ sentence, span }) => ({ text: sentence.text, start: span.start, end: span.end })),
  );
  for (const [i, asked] of all.entries()) {
    asked.vector = vectors[i];
    asked.opinion = teacher.probabilities(vectors[i], asked.candidates);
  }
  return groups.flatMap((group) => {
    const labelled = group.flatMap((asked) => {
      const constraint = constraintOn(asked, group, english);
      if (asked.span.parts && !constraint && !teacher.knowsTodaysEnglish) return [];
      const label = corrected(asked, constraint, teacher);
      const weight = constraint ? (asked.sentence.source.markWeight ?? 1) : 1;
      return { ...asked, label, weight, isMarked: Boolean(constraint) };
    });
    // The verb of a split phrase has no sense of its own to learn.
    const phrases = labelled.filter(({ span, label }) => span.parts && label.at(-1) < 0.5);
    return labelled.filter(({ span }) => span.parts || !phrases.some((p) => isSame(p.span, span)));
  });
}

export async function batchFor(sentences, tools, random) {
  const { teacher, lexicon, vectorWeight } = tools;
  const examples = await examplesOf(sentences, tools, random);
  const vectors = new Float32Array(examples.length * teacher.rank);
  for (const [i, { label, opinion, vector, span }] of examples.entries()) {
    // Where the teacher was wrong, so was its vector. A split verb's word has one already.
    const agreement = span.parts ? 0 : sum(label.map((p, j) => Math.min(p, opinion[j])));
    for (let j = 0; j < teacher.rank; j++)
      vectors[i * teacher.rank + j] = vectorWeight * agreement ** 2 * vector[j];
  }
  return { ...(await batchOf(teacher.encoder, examples, lexicon)), vectors };
}
