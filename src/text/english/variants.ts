// How people write a word otherwise than a dictionary does.
import { unique } from '../../base/collections.js';
import { wordSet } from '../tokens.js';

const POSSESSIVES = [...wordSet('my your his her its our their')];
const REFLEXIVES = [
  ...wordSet('myself yourself himself herself itself ourselves yourselves themselves'),
];
const ANYONES = /\b(?:one|someone|somebody)'s\b/;
const CLOCK = /^[ap]\.m\.$/;

/** Before a hyphen these are prefixes, and not rhenium, cobalt or a pole. */
export const PREFIXES = wordSet('bi co de e inter post pre re sub un');

/** The particles that an object can come before, as in `turned the offer down`. */
export const PARTICLES = wordSet(`about across ahead along apart around aside away back behind by
  down forth forward in off on out over round through together under up`);

/** A lemma's other spellings. One that is a word in its own right keeps that meaning. */
export function variantsOf(lemma: string, isWord: (spelling: string) => boolean): string[] {
  const filled = [
    ...POSSESSIVES.map((word) => lemma.replace(ANYONES, word)),
    ...REFLEXIVES.map((word) => lemma.replace(/(?<= )oneself\b/, word)),
  ];
  const closed = [
    lemma.replace(/(?<=\..)\.$/, ''), // u.s
    lemma.replaceAll('.', ''), // st louis, phd
    lemma.replace(/^(\p{L}+)-(\p{L}{3,})$/u, '$1$2'), // cofounder
  ].filter(
    (spelling) => CLOCK.test(lemma) || (/\p{L}.*\p{L}/u.test(spelling) && !isWord(spelling)),
  );
  return unique([...filled, ...closed]).filter((spelling) => spelling !== lemma);
}

export function withoutAccents(key: string): string {
  if (!/[^ -~]/.test(key)) return key;
  return key.normalize('NFD').replace(/\p{M}/gu, '');
}
