// BERT's normaliser and pre-tokenizer, a character at a time. They give what the tokenizers library
// gives, which is an addon and so cannot load everywhere.

export interface BertSettings {
  clean_text: boolean;
  handle_chinese_chars: boolean;
  strip_accents?: boolean | null;
  lowercase: boolean;
}

// The library's tables of Unicode are old. It takes later marks and punctuation for letters, and
// these ranges cover them up to Unicode 17.
const LATER_RANGES = [
  String.raw`\u061d\u07fd\u0890-\u08e2\u09fd-\u09fe\u0a76\u0afa-\u0aff\u0b55\u0c04-\u0c3c\u0c77`,
  String.raw`\u0c84\u0d00\u0d3b-\u0d3c\u0d81\u0eba\u0ece\u180f-\u1886\u1abf-\u1aeb\u1b4e-\u1b4f`,
  String.raw`\u1b7d-\u1b7f\u1df6-\u1dfb\u2e43-\u2e5d\ua82c\ua8c5\ua8ff\ua9bd\u{105c9}-\u{105e4}`,
  String.raw`\u{10d24}-\u{10d27}\u{10d69}-\u{10f89}\u{11070}-\u{11074}\u{110c2}-\u{110cd}`,
  String.raw`\u{111cf}\u{1123e}-\u{11241}\u{1133b}\u{11383}-\u{1145e}\u{11660}-\u{1166c}`,
  String.raw`\u{116b9}\u{1182f}-\u{1183b}\u{11938}-\u{11fff}\u{12ff1}-\u{1612f}`,
  String.raw`\u{16d68}-\u{16d6f}\u{16e97}-\u{16e9a}\u{16f4f}\u{16fe2}-\u{16fe4}`,
  String.raw`\u{1cf00}-\u{1cf46}\u{1e000}-\u{1e6f5}\u{1e944}-\u{1e95f}`,
];
const LATER = new RegExp(`[${LATER_RANGES.join('')}]`, 'u');

const CONTROL = /(?![\t\n\r])[\p{Cc}\p{Cf}\p{Co}\ufffd]/u;
const ACCENTS = /(?!\u{111c9})\p{Mn}|\u1734|\u{1171e}/gu;
const KANJI =
  /[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\u{20000}-\u{2a6df}\u{2a700}-\u{2b81f}\u{2b920}-\u{2ceaf}\u{2f800}-\u{2fa1f}]/u;
const WORD_BREAK = /[\p{White_Space}\p{P}!-/:-@[-`{-~\u166d\u{111c9}]/u;

/** A character that is a word by itself, or that ends one, gets a space on each side. */
export function normalCharacter(character: string, settings: BertSettings): string {
  const { clean_text, handle_chinese_chars, lowercase, strip_accents } = settings;
  if (LATER.test(character)) return character;
  let normal = character.toWellFormed();
  if (clean_text && CONTROL.test(normal)) return '';
  if (strip_accents ?? lowercase) normal = normal.normalize('NFD').replace(ACCENTS, '');
  if (lowercase) normal = normal.toLowerCase();
  const standsAlone = WORD_BREAK.test(normal) || (handle_chinese_chars && KANJI.test(character));
  return standsAlone ? ` ${normal.replace(/\p{White_Space}/u, '')} ` : normal;
}
