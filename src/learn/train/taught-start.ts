// The sense encoder already tells senses apart, so training starts from its answers and only corrects them.

import { groupBy, range } from '../../base/collections.js';
import { forEachPaced } from '../../base/pacing.js';
import { dot } from '../../base/vectors.js';
import { type TransformerConfig, transformer } from '../../encoders/transformer.js';
import type { Tensors } from '../../engine/tensors.js';
import type { SenseClass } from '../../lexicon/senses.js';
import { headRow, projection, zeroHead } from '../../model/head.js';
import { definitionOf, OTHER_SENSE } from '../definition.js';
import { type SenseDescription, senseRows } from '../sense-rows.js';
import { SenseSpace } from '../sense-space.js';
import type { SupervisedRun } from './supervised-run.js';

// A row that many synonyms share is defined under a few of them.
const HEADWORDS_A_ROW = 2;
// Borrowed rows score lower than definitions do, so they serve only where nearly every sense has one.
const LINKED_SHARE = 0.9;

/** A projection that passes on the top layer's vector of the word, and the rows of the senses. */
export function taughtStart(config: TransformerConfig, run: SupervisedRun): Promise<Tensors> {
  const { lexicon, inventory, watch } = run;
  return SenseSpace.use(run, async (space) => {
    const describe = (senses: SenseClass[]): SenseDescription => {
      const synset = senses[0]!.synset ? run.synset(senses[0]!.synset) : undefined;
      const definitions = senses
        .sort((a, b) => b.count - a.count)
        .slice(0, HEADWORDS_A_ROW)
        .map(({ lemma, id }) =>
          // A sense with no synset is one of the user's own, and its label stands for a definition.
          synset
            ? definitionOf(lemma, synset, inventory, space.wordNet)
            : { lemma, gloss: id ?? OTHER_SENSE },
        );
      return { definitions, wordnetIds: synset?.wordnetId ? [synset.wordnetId] : [] };
    };
    const classes = range(lexicon.classCount).map((i) => lexicon.classAt(i));
    const byRow = [...groupBy(classes, ({ row }) => row)];
    const described = byRow.map(([, senses]) => describe(senses));
    const linked = described.filter(({ wordnetIds }) => wordnetIds.length > 0).length;
    if (linked < LINKED_SHARE * described.length)
      for (const sense of described) sense.wordnetIds = [];
    const rows = await senseRows(described, space, watch);
    const axes = hartleyAxes(config.hidden);
    const head = zeroHead(lexicon.rowCount, config.hidden);
    const setRow = ([i, [row]]: [number, [number, unknown]]): void => {
      const { vector, bias } = rows[i]!;
      headRow(head, row).set(axes.map((axis) => dot(axis, vector)));
      head['head.bias'].values[row] = bias;
    };
    await forEachPaced(byRow.entries(), setRow, watch);
    return { ...head, ...topLayerProjection(axes, config) };
  });
}

/**
 * A rotation whose numbers are all of about one size. Beside the ones of an identity, int8 would round
 * away all that the projection learns.
 */
function hartleyAxes(width: number): Float32Array[] {
  const wave = (angle: number): number => (Math.cos(angle) + Math.sin(angle)) / Math.sqrt(width);
  return range(width).map((i) =>
    Float32Array.from(range(width), (j) => wave((2 * Math.PI * i * j) / width)),
  );
}

function topLayerProjection(axes: readonly Float32Array[], config: TransformerConfig): Tensors {
  const { width } = transformer.outputs(config);
  const topLayer = (config.outputLayers - 1) * config.hidden;
  const weight = new Float32Array(axes.length * width);
  for (const [i, axis] of axes.entries()) weight.set(axis, i * width + topLayer);
  return projection(weight, new Float32Array(axes.length));
}
