// JSON.parse rounds 64-bit ids, and forgets the zero of 1.10. So such a number is
// kept as text, and written out as that text. This is JSON.rawJSON, which Node 20 lacks.
import { randomUUID } from 'node:crypto';

const PLACEHOLDER = randomUUID();
/** While `toJson` runs: the text for each placeholder that it has written. */
let placed: string[] | undefined;

export class RawJson {
  readonly json: string;

  constructor(json: string) {
    // Without strings all white space can go. With them, only line breaks are sure to lie outside.
    this.json = json.replace(json.includes('"') ? /[\r\n]\s*/g : /\s+/g, '');
  }

  toJSON(): unknown {
    return placed?.push(this.json) ? PLACEHOLDER : JSON.parse(this.json);
  }
}

/** As JSON.stringify, and it writes RawJson as it stands and BigInts in full. */
export function toJson(value: unknown): string {
  try {
    return stringify(value);
  } catch {
    return stringify(value, (_, inner) =>
      typeof inner === 'bigint' ? new RawJson(String(inner)).toJSON() : inner,
    );
  }
}

function stringify(value: unknown, replacer?: (key: string, value: unknown) => unknown): string {
  const texts: string[] = [];
  placed = texts;
  try {
    const json = JSON.stringify(value, replacer);
    let next = 0;
    return texts.length > 0 ? json.replaceAll(`"${PLACEHOLDER}"`, () => texts[next++]!) : json;
  } finally {
    placed = undefined;
  }
}
