// What a student should answer on marked sentences: the teacher's opinion, corrected by the marks.
import { sum } from '../../dist/base/collections.js';
import { normalised } from '../../dist/base/probabilities.js';
import { batchOf } from '../../dist/encoders/batching.js';
import { questionsIn } from '../../dist/tag/questions.js';
import { Context } from '../../dist/text/context.js';
import { viewOf } from './views.mjs';

// A treebank and WordNet often differ over participles and modifiers.
const OTHER_POS = 0.1;
// So that a mark has something to raise.
const LEAST_PROBABILITY = 1e-7;

const overlap = (a, b) => a.start < b.end && b.start < a.end;
const holds = (outer, inner) => outer.start <= inner.start && inner.end <= outer.end;
const isNone = ({ id }) => Number(id === null);

/** For each sense, the factor that its probability takes. Undefined where the marks say nothing. */
function constraintOn({ span }, senses, { marks, illustrates }) {
  const among = (synsets) => (sense) => Number(synsets.includes(sense.synset));
  if (senses.some(({ synset }) => illustrates && synset === illustrates))
    return among([illustrates]);
  const touched = marks.filter((mark) => overlap(mark, span));
  if (touched.some((mark) => mark.isNone && holds(mark, span))) return isNone;
  if (touched.length > 0 && touched.every(({ isName }) => isName))
    return ({ id, isCommonWord }) => Number(id === null || !isCommonWord);
  const own = touched.find((mark) => holds(mark, span) && holds(span, mark));
  if (own?.synsets) return among(own.synsets);
  if (own?.lemma) return ({ lemma }) => Number(lemma === own.lemma);
  if (own?.pos) return ({ id, pos }) => (id === null ? 0 : pos === own.pos ? 1 : OTHER_POS);
  if (touched.some((mark) => mark.isAlone && !holds(mark, span))) return isNone;
}

function corrected(probabilities, senses, constraint, doubt) {
  if (!constraint || !senses.some((sense) => constraint(sense) > 0)) return probabilities;
  return normalised(
    probabilities.map((p, i) => (p + LEAST_PROBABILITY) * Math.max(doubt, constraint(senses[i]))),
  );
}

/** The teacher reads each sentence as it was written, and the student a view of it. */
export async function batchFor(sentences, { teacher, lexicon, english, views, vectorWeight }, random) {
  const asked = sentences.flatMap((sentence) => {
    const view = viewOf(sentence.text, random, views);
    return questionsIn(view.text, new Context(view.text, [view]), lexicon).map((question) => ({
      question,
      sentence,
      usage: { text: sentence.text, start: view.start + question.start, end: view.start + question.end },
    }));
  });
  const vectors = await teacher.vectors(asked.map(({ usage }) => usage));
  const scaled = new Float32Array(asked.length * teacher.rank);
  const examples = asked.map(({ question, sentence, usage }, i) => {
    const senses = question.candidates.map((candidate) => lexicon.classAt(candidate));
    const opinion = teacher.probabilities(vectors[i], question.candidates);
    const written = usage.text.slice(usage.start, usage.end);
    const isShouted = english.isAlwaysFunctionWord(written.toLowerCase()) && /[a-z]/.test(written);
    const constraint = isShouted ? isNone : constraintOn(question, senses, sentence);
    const label = corrected(opinion, senses, constraint, sentence.source.doubt ?? 0);
    // Where the teacher was wrong, so was its vector.
    const agreement = sum(label.map((p, j) => Math.min(p, opinion[j])));
    const length = vectorWeight * agreement ** 2;
    for (let j = 0; j < teacher.rank; j++) scaled[i * teacher.rank + j] = length * vectors[i][j];
    return { ...question, label };
  });
  return { ...(await batchOf(teacher.encoder, examples, lexicon)), vectors: scaled };
}
