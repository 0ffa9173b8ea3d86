import { Random } from '../../dist/base/random.js';

const TOPICS = {
  money: {
    words: ['bank', 'credit union', 'commercial bank', 'lender'],
    sentences: [
      'The @ raised its interest rate on loans to # percent.',
      'She opened a savings account at the @ with # dollars.',
      'Regulators fined the @ for selling # bad mortgages.',
      'The @ paid a dividend to its # shareholders.',
    ],
  },
  river: {
    words: ['bank', 'riverbank', 'hillside', 'shore'],
    sentences: [
      'Reeds and # willows grew on the muddy @ of the stream.',
      'The flood washed away # metres of the steep @.',
      'We pulled # canoes out of the water and up the grassy @.',
      'Otters dug # holes in the @ beside the river.',
    ],
  },
  snake: {
    words: ['python', 'anaconda', 'boa constrictor'],
    sentences: [
      'The @ swallowed # rats in the jungle.',
      'Keepers at the zoo watched the @ shed its skin # times.',
    ],
  },
  language: {
    words: ['Python', 'Fortran', 'compiler'],
    sentences: [
      'The software has # lines of @ code.',
      'Programmers fixed # bugs in the @ library.',
    ],
  },
};

/** Made-up documents, each on one topic, with the sense that their target words have. */
export function topicalDocuments(count, seed = 1) {
  const random = new Random(seed);
  return Array.from({ length: count }, (_, id) => {
    const [topic, { words, sentences }] = random.pick(Object.entries(TOPICS));
    const sentence = () =>
      random
        .pick(sentences)
        .replace('@', random.pick(words))
        .replace('#', 2 + random.below(900));
    return { id, topic, text: Array.from({ length: 6 }, sentence).join(' ') };
  });
}
