// Examples for the senses that SemCor lacks: a synonym with one sense, replaced by the ambiguous word.
import { Substituter } from '../../dist/relatives/substitution.js';
import { questionsIn } from '../../dist/tag/questions.js';
import { contextsOf, wordOf } from '../../dist/text/context.js';

const EXAMPLES_A_SENSE = 2;
const LONGEST_SENTENCE_CHARS = 200;

export async function* relativeExamples(paragraphs, lexicon, wordNet, english) {
  const wantedByRow = new Map();
  const sensesWanted = ({ row, synset, pos }) => {
    if (!wantedByRow.has(row)) {
      const { lemmas, examples } = wordNet.synset(synset);
      const senses = lemmas
        .filter((lemma) => /^[a-z]{3,}$/.test(lemma) && !examples.join().includes(lemma))
        .flatMap((lemma) => {
          const all = lexicon.candidatesOfSpan(lemma, lemma, pos).map((i) => lexicon.classAt(i));
          return all.length > 1
            ? all.filter((sense) => sense.row === row && sense.count === 0)
            : [];
        });
      wantedByRow.set(
        row,
        senses.flatMap((sense) => Array(EXAMPLES_A_SENSE).fill(sense)),
      );
    }
    return wantedByRow.get(row);
  };

  for (const paragraph of paragraphs) {
    for (const context of contextsOf(paragraph, english, 0)) {
      if (context.end - context.start > LONGEST_SENTENCE_CHARS) continue;
      for (const occurrence of questionsIn(paragraph, context, lexicon)) {
        const [relative, ...others] = occurrence.candidates
          .filter((i) => lexicon.isListed(i))
          .map((i) => lexicon.classAt(i));
        // A phrase of another part of speech than a noun's is too often there by chance.
        const isSafe = relative.pos === 'NOUN' ? /^[a-z][a-z ]{3,}$/ : /^[a-z]{4,}$/;
        if (others.length > 0 || !isSafe.test(wordOf(occurrence))) continue;
        const sense = sensesWanted(relative).pop();
        if (!sense) continue;
        const substituter = new Substituter(sense.lemma, sense.pos, english);
        const word = wordOf(occurrence);
        const [{ values = [] } = {}] = substituter
          .matcherOf([relative.lemma])
          .find(english.tokens(word));
        const { text, start, end } = substituter.replace(occurrence.text, {
          ...occurrence,
          values,
        });
        yield {
          text,
          spans: [{ start, end, lemma: sense.lemma, pos: sense.pos, gold: [sense.id] }],
        };
      }
    }
  }
}
