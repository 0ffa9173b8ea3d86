import { PolysemeError } from '../base/errors.js';

/** Awaits the import of a package that only the service needs. */
export function peer<T>(importing: Promise<T>): Promise<T> {
  return importing.catch((cause: unknown) => {
    const message =
      'The service needs the packages fastify and prom-client. Install them with "npm install fastify prom-client".';
    throw new PolysemeError('MISSING_PACKAGE', message, { cause });
  });
}
