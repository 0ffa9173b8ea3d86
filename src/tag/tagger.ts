import { joinCalls } from '../base/join-calls.js';
import type { Watch } from '../base/watch.js';
import type { Placement } from '../engine/addon.js';
import { Network } from '../engine/network.js';
import type { Lexicon } from '../lexicon/lexicon.js';
import { type Classifier, networkClassifier, type Occurrence } from '../model/classifier.js';
import { type StoredModel, specOf } from '../model/folder.js';

const GPU_SECTIONS_AHEAD = 64;
const FULL_CALL = 320;

/** One model at work: gives the probabilities of its words' senses. */
export class Tagger implements Classifier {
  private readonly classifyJoined = joinCalls(
    async (calls: (readonly Occurrence[])[]) => {
      const answers = await this.classifier.classify(calls.flat());
      return calls.map(({ length }) => answers.splice(0, length));
    },
    { sizeOf: ({ length }) => length, fullSize: FULL_CALL },
  );

  private constructor(
    readonly lexicon: Lexicon,
    readonly contextChars: number,
    /** How many sections of one text keep the network busy. */
    readonly sectionsAhead: number,
    readonly network: Network,
    private readonly classifier: Classifier,
  ) {}

  /** Taggers of one `identity` share a network. */
  static async of(
    model: StoredModel,
    lexicon: Lexicon,
    placement: Placement,
    identity?: string,
  ): Promise<Tagger> {
    const { architecture, calibration } = model.manifest;
    const network = await Network.open(specOf(model, lexicon.rowCount), placement, identity);
    const classifier = networkClassifier(network, model.encoder, lexicon, calibration);
    const sectionsAhead = placement.device === 'cpu' ? placement.threads + 2 : GPU_SECTIONS_AHEAD;
    return new Tagger(lexicon, architecture.contextChars, sectionsAhead, network, classifier);
  }

  /** Joins small calls: for a lone sentence, crossing into the native core costs as much as all else that TypeScript does. */
  classify(occurrences: readonly Occurrence[], watch?: Watch): Promise<number[][]> {
    return occurrences.length === 0 || occurrences.length >= FULL_CALL
      ? this.classifier.classify(occurrences, watch)
      : this.classifyJoined(occurrences);
  }

  close(): Promise<void> {
    return this.network.close();
  }
}
