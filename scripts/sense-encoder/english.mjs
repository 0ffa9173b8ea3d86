// English sentences, with every word labelled by the English model and, where they can, by people.
// A labelled word is { start, end, lemmas, rows, label }: a lemma, a row of the English model's head
// and a probability for each candidate.
import { join } from 'node:path';
import { readText } from '../../dist/base/files.js';
import { shippedModelPath } from '../../dist/base/paths.js';
import { computeOptions, placeInference } from '../../dist/engine/placement.js';
import { readDocuments } from '../../dist/index.js';
import { openLexicon, readModel } from '../../dist/model/folder.js';
import { calibrationSchema } from '../../dist/model/manifest.js';
import { Tagger } from '../../dist/tag/tagger.js';
import { loadAnalyser } from '../../dist/text/english/analyser.js';
import { readSemCor } from '../shipped-model/semcor.mjs';

const GOLD_SHARE = 0.6;

/** `label` takes { text, gold?: [{ start, end, isRight(sense) }] } for each sentence. */
export async function openTeacher() {
  const model = await readModel(shippedModelPath);
  model.manifest.calibration = calibrationSchema.parse({});
  const lexicon = await openLexicon(model.manifest, shippedModelPath);
  const tagger = await Tagger.of(model, lexicon, placeInference(computeOptions.parse({})));

  const labelled = ({ start, end, candidates }, probabilities, gold) => {
    const senses = candidates.map((candidate) => lexicon.classAt(candidate));
    const known = gold?.find((span) => span.start === start && span.end === end);
    const right = known ? senses.filter(known.isRight) : [];
    const share = right.length > 0 ? GOLD_SHARE : 0;
    return {
      start,
      end,
      isGold: share > 0,
      lemmas: senses.map(({ lemma }) => lemma),
      rows: senses.map(({ row }) => row),
      label: senses.map(
        (sense, i) =>
          (1 - share) * probabilities[i] + (right.includes(sense) ? share / right.length : 0),
      ),
    };
  };
  return {
    lexicon,
    close: () => tagger.close(),
    async label(sentences) {
      const found = sentences.map(({ text }) =>
        lexicon.find(text, lexicon.segmenter.tokens(text)).map((word) => ({ ...word, text })),
      );
      const answers = await tagger.classify(found.flat());
      let next = 0;
      return sentences.map(({ text, gold }, i) => ({
        text,
        words: found[i].map((word) => labelled(word, answers[next++], gold)),
      }));
    },
  };
}

/** JSemCor translates SemCor, so the texts that it is scored on are left out. */
export async function semCorSentences(data, lexicon) {
  const scored = new Set();
  for await (const { id } of readDocuments(
    ['dev', 'test'].map((part) => join(data, `ja/jsemcor/${part}.jsonl`)),
  ))
    scored.add(id);
  const path = join(data, 'en/semcor/semcor.data.xml.gz');
  const texts = (await readText(path)).matchAll(/<text id="(.*?)" source="(.*?)"/g);
  const sources = new Map(Array.from(texts, ([, id, source]) => [id, source]));

  const { training } = await readSemCor(path, lexicon, await loadAnalyser());
  return training
    .filter(({ id }) => !scored.has(sources.get(id)))
    .flatMap(({ text, spans }) =>
      Array.from(text.matchAll(/.+/g), ({ 0: line, index }) => ({
        text: line,
        gold: spans
          .filter(({ start, gold }) => gold && start >= index && start < index + line.length)
          .map(({ start, end, gold }) => ({
            start: start - index,
            end: end - index,
            isRight: ({ id }) => gold.includes(id),
          })),
      })),
    );
}

/** Each example is a use of its synset. */
export function wordNetSentences(wordNet, lexicon) {
  return wordNet.synsetIds().flatMap((id) =>
    wordNet.synset(id).examples.map((text) => {
      const isRight = ({ synset }) => synset === id;
      const gold = lexicon
        .find(text, lexicon.segmenter.tokens(text))
        .filter(({ candidates }) => candidates.some((i) => isRight(lexicon.classAt(i))))
        .map(({ start, end }) => ({ start, end, isRight }));
      return { text, gold };
    }),
  );
}
