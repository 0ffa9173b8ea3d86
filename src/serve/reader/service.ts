import type { TaggedDocument } from '../../corpus/document.js';
import type { Failure } from '../failures.js';
import type { Glossed, GlossQuestion } from '../page-messages.js';

const SENSES_SHOWN = 4;
const TOKEN = /^[!-~]+$/;
const KEPT = 'Your text is still here.';

/** Its message is for the person at the page. */
export class ServiceError extends Error {}
export class TokenError extends ServiceError {}

/** The service that sent the page, under whatever prefix or proxy. */
export class Service {
  /** Undefined where the service asks for none. */
  constructor(private readonly token?: string) {}

  tag(text: string, signal: AbortSignal): Promise<TaggedDocument> {
    return this.post(`v1/tag?details&top=${SENSES_SHOWN}`, { text }, signal);
  }

  glosses(question: GlossQuestion, signal: AbortSignal): Promise<Glossed[]> {
    return this.post('', question, signal);
  }

  private async post<T>(route: string, body: object, signal: AbortSignal): Promise<T> {
    const { origin, pathname } = location;
    const url = origin + (route ? pathname.replace(/\/?$/, '/') + route : pathname);
    const request = { method: 'POST', headers: this.headers(), body: JSON.stringify(body), signal };
    const response = await fetch(url, request).catch(() => {
      throw new ServiceError(`The service cannot be reached. Is it running? ${KEPT}`);
    });
    if (!response.ok) throw await this.refusal(response);
    return response.json().catch(() => {
      throw new ServiceError(`The service's answer broke off. Try again. ${KEPT}`);
    });
  }

  private headers(): Record<string, string> {
    const headers = { 'content-type': 'application/json' };
    if (this.token === undefined) return headers;
    // No other token is right, and a header could not carry every one.
    if (TOKEN.test(this.token)) return { ...headers, authorization: `Bearer ${this.token}` };
    throw new TokenError(this.token ? 'The token is wrong.' : "Enter the service's token.");
  }

  private async refusal(response: Response): Promise<ServiceError> {
    // A proxy, or the application around the plug-in, may have answered in a form of its own.
    const failure: Partial<Failure> | null = await response.json().catch(() => null);
    const { code, message } = failure?.error ?? {};
    if (code === 'BAD_TOKEN') {
      return this.token
        ? new TokenError('The token is wrong.')
        : new ServiceError(
            'The service now asks for a token. Copy your text, and reload the page.',
          );
    }
    const reason =
      code === 'QUEUE_FULL'
        ? `The service is busy. Try again in ${response.headers.get('retry-after')} s.`
        : response.status === 413
          ? 'The text is longer than the service takes. Tag it in parts.'
          : (message ?? `The service answered with status ${response.status}.`);
    return new ServiceError(`${reason} ${KEPT}`);
  }
}
