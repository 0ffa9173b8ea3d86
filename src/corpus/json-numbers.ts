// JSON.parse rounds 64-bit ids, and forgets the zero of 1.10. Node 20 has no JSON.rawJSON, so such
// numbers cross JSON.parse and JSON.stringify as marked strings.
import { randomBytes } from 'node:crypto';

const MARK = randomBytes(6).toString('base64url');
const MARKED = new RegExp(`"${MARK}([^"]+)"`, 'g');

/** Numbers that JavaScript may write back in another way. Some of its finds lie within strings. */
const DOUBTFUL =
  /[:,[]\s*(-0|-?\d[\d.]{15,}|-?\d+\.\d*0|-?0\.0{6}\d+|-?\d[\d.]*[eE][+-]?\d+)(?=\s*[,\]}])/g;
const DOUBTFUL_OR_QUOTE = new RegExp(`\\\\.|"|${DOUBTFUL.source}`, 'g');

/** A number that `toJson` writes as it was read. */
export class WrittenNumber {
  constructor(readonly digits: string) {}

  toJSON(): string {
    return MARK + this.digits;
  }
}

const changes = (digits: string): boolean => String(Number(digits)) !== digits;

export function holdsInexactNumber(json: string): boolean {
  DOUBTFUL.lastIndex = 0;
  for (let found = DOUBTFUL.exec(json); found; found = DOUBTFUL.exec(json))
    if (changes(found[1]!)) return true;
  return false;
}

/** Parses valid JSON. `revive` stands in for each number that would not be written back as it is. */
export function parseExactly(json: string, revive: (digits: string) => unknown): unknown {
  let isInString = false;
  const marked = json.replace(DOUBTFUL_OR_QUOTE, (found, digits?: string) => {
    if (found === '"') isInString = !isInString;
    return digits && !isInString && changes(digits) ? `${found[0]}"${MARK}${digits}"` : found;
  });
  return JSON.parse(marked, (_, value) =>
    typeof value === 'string' && value.startsWith(MARK) ? revive(value.slice(MARK.length)) : value,
  );
}

/** As JSON.stringify, and it writes BigInts and WrittenNumbers too. */
export function toJson(value: unknown): string {
  let json: string;
  try {
    json = JSON.stringify(value);
  } catch {
    json = JSON.stringify(value, (_, inner) => (typeof inner === 'bigint' ? MARK + inner : inner));
  }
  return json.includes(MARK) ? json.replace(MARKED, '$1') : json;
}
