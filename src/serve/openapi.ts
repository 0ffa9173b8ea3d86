import { packageVersion } from '../base/paths.js';
import { z } from '../base/zod.js';
import { documentSchema, taggedSpanSchema } from '../corpus/document.js';
import { queryOptions, sensesOptions } from './request.js';

const SCHEMAS = {
  Document: documentSchema,
  TaggedDocument: z.looseObject({ ...documentSchema.shape, spans: z.array(taggedSpanSchema) }),
  Sense: taggedSpanSchema
    .pick({ synset: true, gloss: true, synonyms: true, hypernyms: true, supersense: true })
    .extend({ id: z.string(), lemma: z.string(), pos: z.string() }),
  Failure: z.object({ error: z.object({ code: z.string(), message: z.string() }) }),
};

function jsonSchema(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: 'input' });
  return rest;
}

const one = (name: keyof typeof SCHEMAS): object => ({ $ref: `#/components/schemas/${name}` });
const many = (name: keyof typeof SCHEMAS): object => ({ type: 'array', items: one(name) });
const json = (description: string, schema: object): object => ({
  description,
  content: { 'application/json': { schema } },
});
const refusal = (description: string): object => json(description, one('Failure'));

const NOT_ALLOWED = {
  401: refusal('The token is missing or wrong.'),
  403: refusal('The Host or the Origin is not allowed.'),
};
const CLOSING = { 503: refusal('The service is shutting down.') };

const tag = {
  operationId: 'tag',
  summary: 'Tag a document, or a list of them',
  parameters: Object.entries(queryOptions.shape).map(([name, schema]) => ({
    name,
    in: 'query',
    schema: jsonSchema(schema),
  })),
  requestBody: {
    required: true,
    ...json(
      'With spans, exactly those are tagged. Offsets count UTF-16 units, or what `offsets` names.',
      {
        oneOf: [one('Document'), many('Document')],
      },
    ),
  },
  responses: {
    200: json('The same, with tagged spans.', {
      oneOf: [one('TaggedDocument'), many('TaggedDocument')],
    }),
    400: refusal('A field or an option is wrong. The message names it.'),
    ...NOT_ALLOWED,
    413: refusal('The body, or the answer that it asks for, is past a limit.'),
    429: {
      ...refusal('The queue is full.'),
      headers: { 'Retry-After': { description: 'Seconds.', schema: { type: 'integer' } } },
    },
    ...CLOSING,
  },
};

const senses = {
  operationId: 'senses',
  summary: 'List the senses that the model chooses among for a word',
  parameters: [
    { name: 'word', in: 'path', required: true, schema: { type: 'string' } },
    { name: 'pos', in: 'query', schema: jsonSchema(sensesOptions.shape.pos) },
  ],
  responses: {
    200: json("In the inventory's order.", many('Sense')),
    400: refusal('An option is wrong.'),
    ...NOT_ALLOWED,
    404: refusal('The model does not know the word.'),
  },
};

function plain(operationId: string, summary: string, refusals: object): object {
  return { operationId, summary, responses: { 200: { description: 'Text.' }, ...refusals } };
}

export function openApi(prefix: string, hasToken: boolean): object {
  const schemas = Object.entries(SCHEMAS).map(([name, schema]) => [name, jsonSchema(schema)]);
  return {
    openapi: '3.1.0',
    info: { title: 'polyseme', version: packageVersion() },
    servers: [{ url: prefix || '/' }],
    security: hasToken ? [{ bearer: [] }] : [],
    paths: {
      '/v1/tag': { post: tag },
      '/v1/senses/{word}': { get: senses },
      '/healthz': { get: { ...plain('health', 'Whether it is alive', {}), security: [] } },
      '/readyz': { get: { ...plain('readiness', 'Whether it takes work', CLOSING), security: [] } },
      '/metrics': { get: plain('metrics', 'Metrics for Prometheus', NOT_ALLOWED) },
    },
    components: {
      schemas: Object.fromEntries(schemas),
      securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } },
    },
  };
}
