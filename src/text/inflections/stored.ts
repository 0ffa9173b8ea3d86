// The inflected forms that a model keeps of its own lemmas, so that tagging needs no other data.
//
// It is UTF-8. The first line is the SHA-256 of the rest, in hex, and the second is `Header` as JSON.
// Each further line is `lemma|POS` and then its forms, with tabs between them. POS may be empty.
// Words are written as their keys. A form that a regular ending gives is not listed.
import { webcrypto } from 'node:crypto';
import { PolysemeError } from '../../base/errors.js';
import { type Analyser, type BaseForm, PARTS_OF_SPEECH, type Pos } from '../analyser.js';
import { type Ending, Endings } from './endings.js';
import { Paradigms } from './paradigms.js';

const CHECKSUM_BYTES = 65;

export interface Header {
  endings: Ending[];
  functionWords: string[];
}

export type Inflections = Pick<Analyser, 'baseForms' | 'isAlwaysFunctionWord'>;

export function headOf({ lemma, pos }: BaseForm): string {
  return `${lemma}|${pos ?? ''}`;
}

function parseHead(head: string): BaseForm {
  const bar = head.lastIndexOf('|');
  return { lemma: head.slice(0, bar), pos: (head.slice(bar + 1) as Pos) || undefined };
}

export async function packInflections(header: Header, lines: Buffer[]): Promise<Uint8Array> {
  const body = Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), ...lines]);
  return Buffer.concat([Buffer.from(await checksumOf(body)), body]);
}

/** `source` names the bytes in an error. */
export async function openInflections(bytes: Uint8Array, source: string): Promise<Inflections> {
  const whole = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const body = whole.subarray(CHECKSUM_BYTES);
  if (whole.toString('utf8', 0, CHECKSUM_BYTES) !== (await checksumOf(body))) {
    const message = `${source}: its inflected forms are damaged. Copy the model again, or rebuild it.`;
    throw new PolysemeError('BAD_MODEL', message);
  }
  const headerEnd = body.indexOf('\n');
  const header: Header = JSON.parse(body.toString('utf8', 0, headerEnd));
  const paradigms = await Paradigms.index(body.subarray(headerEnd + 1));
  const endings = new Endings(header.endings);
  const functionWords = new Set(header.functionWords);
  const exists = (base: BaseForm): boolean => paradigms.hasLemma(headOf(base));

  function baseForms(key: string): BaseForm[] {
    const listed = paradigms.lemmasOf(key).map(parseHead);
    const guesses = endings.undo(key).filter(exists);
    const regular = guesses.filter(({ isRegular }) => isRegular);
    const isKnown =
      listed.length + regular.length > 0 ||
      PARTS_OF_SPEECH.some((pos) => exists({ lemma: key, pos }));
    // Endings overlap too much to tell a part of speech, and without one a phrase's words can agree.
    const open = new Set(
      [...listed.filter(({ pos }) => !pos), ...(isKnown ? regular : guesses)].map(
        ({ lemma }) => lemma,
      ),
    );
    return [
      ...Array.from(open, (lemma) => ({ lemma })),
      ...listed.filter(({ lemma }) => !open.has(lemma)),
    ];
  }

  return { baseForms, isAlwaysFunctionWord: (key) => functionWords.has(key) };
}

async function checksumOf(bytes: Uint8Array): Promise<string> {
  return `${Buffer.from(await webcrypto.subtle.digest('SHA-256', bytes)).toString('hex')}\n`;
}
