import { createHash, timingSafeEqual } from 'node:crypto';
import { PolysemeError } from '../base/errors.js';

export type TokenCheck = (given: string | null | undefined) => void;

/** With no token, lets everyone in. */
export function tokenCheck(token: string | undefined): TokenCheck {
  if (token === undefined) return () => {};
  const expected = digest(token);
  return (given) => {
    if (given && timingSafeEqual(digest(given), expected)) return;
    throw new PolysemeError(
      'BAD_TOKEN',
      given ? 'The token is wrong.' : 'Send the token, as "Authorization: Bearer TOKEN".',
    );
  };
}

export function bearerOf(authorization = ''): string | undefined {
  return /^Bearer +(\S+)$/i.exec(authorization)?.[1];
}

/** Of one length, so that a comparison's time tells nothing of the token's. */
function digest(token: string): Buffer {
  return createHash('sha256').update(token).digest();
}
