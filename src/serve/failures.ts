import type { FastifyReply } from 'fastify';
import { type ErrorCode, PolysemeError } from '../base/errors.js';
import { QueueFull } from './queue.js';

const STATUSES: Partial<Record<ErrorCode, number>> = {
  BAD_INPUT: 400,
  INVALID_ARGUMENT: 400,
  UNKNOWN_WORD: 400,
  BAD_TOKEN: 401,
  FORBIDDEN: 403,
  UNKNOWN_ROUTE: 404,
  TOO_LARGE: 413,
  QUEUE_FULL: 429,
  CLOSED: 503,
};

export interface Failure {
  error: { code: ErrorCode; message: string };
}

/** Sets the reply's status and headers for an error, and gives its body. */
export function failure(
  error: Error & { statusCode?: number },
  reply: FastifyReply,
  onWarning?: (message: string) => void,
): Failure {
  const isOurs = error instanceof PolysemeError;
  const status = (isOurs ? STATUSES[error.code] : error.statusCode) ?? 500;
  reply.code(status);
  if (error instanceof QueueFull) reply.header('retry-after', error.retryAfterSeconds);
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  if (status === 500) onWarning?.(logLineOf(error, reply));

  if (isOurs) return { error: { code: error.code, message: error.message } };
  if (status >= 500)
    return {
      error: { code: 'COMPUTE_FAILED', message: "The service failed. See the service's log." },
    };
  return { error: { code: status === 413 ? 'TOO_LARGE' : 'BAD_INPUT', message: error.message } };
}

/** The kind of error and where it arose. Its message is left out, as that may quote a caller's text. */
export function logLineOf(error: Error, reply: FastifyReply): string {
  const { name, message, stack = '' } = error;
  const kind = error instanceof PolysemeError ? error.code : name;
  const heading = `${name}: ${message}`;
  const frames = stack.indexOf(heading);
  const trace = frames < 0 ? '' : stack.slice(frames + heading.length);
  return `${reply.request.routeOptions.url} failed: ${kind}${trace}`;
}
